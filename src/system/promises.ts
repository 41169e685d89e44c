/** Like `Promise.all`, but where one rejects it first waits for the others to end. */
export function whenAllEnd<T>(promises: Promise<T>[]): Promise<T[]> {
  if (promises.length === 1) return (promises[0] as Promise<T>).then((only) => [only]);
  return Promise.allSettled(promises).then((all) =>
    all.map((settled) => {
      if (settled.status === 'rejected') throw settled.reason;
      return settled.value;
    }),
  );
}
