const inList = <T>(value: T): T[] => [value];

function valueOrThrow<T>(settled: PromiseSettledResult<T>): T {
  if (settled.status === 'rejected') throw settled.reason;
  return settled.value;
}

/** Like `Promise.all`, but where one rejects it first waits for the others to end. */
export function whenAllEnd<T>(promises: Promise<T>[]): Promise<T[]> {
  if (promises.length === 1) return (promises[0] as Promise<T>).then(inList);
  return Promise.allSettled(promises).then((all) => all.map(valueOrThrow));
}
