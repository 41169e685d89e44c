import { expect, test } from 'vitest';
import { harness, served } from './support.ts';

test.each([
  ['a key that is refused', 401, 1],
  ['an outage long enough for a run to give up', 503, 25],
])('the service recovers from %s', async (_, status, failures) => {
  const { turn } = await served(
    ({ index }) => (index < failures ? { status } : 'back'),
    (server) => ({ models: { default: server.model('writer', { retries: 0 }) } }),
  );
  for (let count = 0; count < failures; count++) expect((await turn({ input: 'a' })).http).toBe(502);
  expect(await turn({ input: 'a' })).toMatchObject({ output: 'back' });
});

test('turns that timed out behind a rate limit do not hold up later ones', async () => {
  const { turn, server } = await served(undefined, (server) => ({
    models: { default: server.model('writer', { rpm: 300 }) },
    ...harness({ timeout: '3s' }),
  }));
  // At this rate they would take 20 seconds.
  const burst = await Promise.all(Array.from({ length: 100 }, () => turn({ input: 'a' })));
  expect(burst.filter(({ cause }) => cause === 'gates.timeout').length).toBeGreaterThan(50);
  expect(await turn({ input: 'b' })).toMatchObject({ status: 'delivered' });
  expect(server.requests.length).toBeLessThan(50);
});
