import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import { buildPage } from './build-page.ts';
import { requireBuiltins, slimUndici } from './bundle-plugins.ts';
import { writeLicences } from './licences.ts';
import { writeSpecReference } from './spec-reference.ts';
import { writeSpecSchema } from './spec-schema.ts';
import { writeSummarySchema } from './summary-schema.ts';

rmSync('dist', { recursive: true, force: true });
writeSpecSchema();
writeSpecReference();
writeSummarySchema();
const page = await buildPage();

// Bundled because loading hundreds of small files doubles the start-up time; split so that a command loads only its own.
const { metafile } = await build({
  entryPoints: { cli: 'src/cli/main.ts', index: 'src/index.ts' },
  metafile: true,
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
  plugins: [requireBuiltins, slimUndici],
  // Names are kept, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  logLevel: 'warning',
});
writeLicences([page, metafile]);
