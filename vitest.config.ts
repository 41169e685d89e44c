import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts', 'examples/*.test.ts'],
    exclude: ['test/live/**'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
