export const PER_SECOND = 50;

/** Whether a request at this time, in milliseconds, is let in. */
type Limiter = (now: number) => boolean;

function bucket(size: number): Limiter {
  let [tokens, then] = [size, 0];
  return (now) => {
    [tokens, then] = [Math.min(size, tokens + ((now - then) * PER_SECOND) / 1000), now];
    return tokens >= 1 && tokens-- > 0;
  };
}

/** The ways in which providers enforce one rate. */
export const limiters: Record<string, () => Limiter> = {
  'fixed window': () => {
    let [second, used] = [-1, 0];
    return (now) => {
      if (Math.floor(now / 1000) !== second) [second, used] = [Math.floor(now / 1000), 0];
      return ++used <= PER_SECOND;
    };
  },
  'sliding window': () => {
    const times: number[] = [];
    return (now) => now - (times.at(-PER_SECOND) ?? -Infinity) >= 1000 && times.push(now) > 0;
  },
  'bucket of 50': () => bucket(50),
  'bucket of 5': () => bucket(5),
};
