import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import { buildPage } from './build-page.ts';
import { writeSpecSchema } from './spec-schema.ts';
import { writeSummarySchema } from './summary-schema.ts';

rmSync('dist', { recursive: true, force: true });
writeSpecSchema();
writeSummarySchema();
await buildPage();

// Bundled because loading hundreds of small files doubles the start-up time; split so that a command loads only its own.
await build({
  entryPoints: { cli: 'src/cli/main.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // Its main entry hooks into `require` and pulls in a minifier.
  alias: { handlebars: 'handlebars/dist/cjs/handlebars.js' },
  external: ['better-sqlite3', 'bullmq', 'ioredis', '@modelcontextprotocol/sdk'],
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});
