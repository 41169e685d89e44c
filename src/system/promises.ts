/** Like `Promise.all`, but where one rejects it first waits for the others to end. */
export async function whenAllEnd<T>(promises: Promise<T>[]): Promise<T[]> {
  if (promises.length === 1) return [await (promises[0] as Promise<T>)];
  return (await Promise.allSettled(promises)).map((settled) => {
    if (settled.status === 'rejected') throw settled.reason;
    return settled.value;
  });
}
