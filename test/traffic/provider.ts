import { vi } from 'vitest';
import { CallError } from '../../src/errors.ts';
import { localPerformer } from '../../src/gateway/live.ts';
import { PacedSender } from '../../src/gateway/paced.ts';

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function model(name = 'writer', settings = {}) {
  const id = `openai:${name}`;
  return {
    name,
    id,
    provider: 'openai',
    model: name,
    identity: id,
    sampling: {},
    settings: { id, ...settings },
    secrets: [],
    timeoutMs: 1e6,
  };
}

export function callTo(target, content = 'hello', request = {}, repeat = 1) {
  return {
    kind: 'model',
    target,
    request: { messages: [{ role: 'user', content }], ...request },
    draw: { case: 'a', repeat, place: '' },
  };
}

export const answer = (more = {}) => ({
  result: { text: 'ok', stop: 'done' },
  usage: { input: 1, output: 1 },
  cost: 0,
  durationMs: 1,
  ...more,
});

export const tooMany = (retryAfterMs?) => new CallError('throttled', 'too many requests', retryAfterMs);

/** A sender in front of `perform`, to be driven on vitest's clock. */
export function paced(perform, options = {}) {
  const [stop, abort] = [new AbortController(), new AbortController()];
  const seen = { starts: [], notes: [], now: 0, peak: 0 };
  const performer = {
    ...localPerformer(2),
    async perform(call, signal) {
      seen.starts.push({ at: performance.now(), call });
      seen.peak = Math.max(seen.peak, ++seen.now);
      try {
        return await perform(call, signal);
      } finally {
        seen.now--;
      }
    },
  };
  const notify = (note) => seen.notes.push(note);
  const sender = new PacedSender(performer, {
    concurrency: 16,
    stop: stop.signal,
    abort: abort.signal,
    notify,
    ...options,
  });
  const send = (call) => sender.send(call, async (outcome) => outcome);
  return { sender, send, seen, stop, abort };
}

/** Runs the clock until every call has settled, and gives each one's outcome or error. */
export async function settle(calls) {
  const all = Promise.all(calls.map((call) => call.catch((error) => error)));
  await vi.runAllTimersAsync();
  return all;
}

/** Providers that allow 50 requests a second, each in its own way. Each gives whether a request is let in. */
export const limiters = {
  'fixed window': () => {
    let [second, used] = [-1, 0];
    return (now) => {
      if (Math.floor(now / 1000) !== second) [second, used] = [Math.floor(now / 1000), 0];
      return ++used <= 50;
    };
  },
  'sliding window': () => {
    const times = [];
    return (now) => now - (times.at(-50) ?? -Infinity) >= 1000 && times.push(now) > 0;
  },
  'bucket of 50': () => bucket(50),
  'bucket of 5': () => bucket(5),
};

function bucket(size) {
  let [tokens, then] = [size, 0];
  return (now) => {
    [tokens, then] = [Math.min(size, tokens + (now - then) / 20), now];
    return tokens >= 1 && tokens-- > 0;
  };
}
