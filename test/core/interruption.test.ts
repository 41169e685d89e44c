import { expect, test } from 'vitest';
import { watch } from '../../src/system/interruption.ts';

test('an abort reaches those who still watch, even where another has stopped watching twice', () => {
  const control = new AbortController();
  const told = [];
  const watching = (name) => watch(60_000, control.signal, () => told.push(name));
  const stopFirst = watching('first');
  stopFirst();
  const others = [watching('second')];
  stopFirst();
  others.push(watching('third'));
  control.abort();
  for (const stop of others) stop();
  expect(told).toEqual(['second', 'third']);
});
