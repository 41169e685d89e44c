import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type BuildOptions, build } from 'esbuild';
import { buildPage } from './build-page.ts';
import {
  lazyBuiltins,
  requireBuiltins,
  slimCompressors,
  slimFdir,
  slimUndici,
  withoutPriceTable,
} from './bundle-plugins.ts';
import { writeBundled } from './bundled.ts';
import { writeCompileCache } from './compile-cache.ts';
import { writeSpecReference } from './spec-reference.ts';
import { writeSpecSchema } from './spec-schema.ts';
import { writeSummarySchema } from './summary-schema.ts';

rmSync('dist', { recursive: true, force: true });
writeSpecSchema();
writeSpecReference();
writeSummarySchema();
const page = await buildPage();

// Loading hundreds of small files would double the time that a command takes to start.
const shared: BuildOptions & { metafile: true } = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  // Its main entry hooks into `require` and pulls in a minifier.
  alias: { handlebars: 'handlebars/dist/cjs/handlebars.js' },
  external: [
    'better-sqlite3',
    'bullmq',
    'ioredis',
    'unpdf',
    '@modelcontextprotocol/sdk',
    '@aws-sdk/*',
    '@smithy/signature-v4',
    'google-auth-library',
  ],
  // Names are kept, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  // With names and places only: the source text would triple the size of the package.
  sourcemap: true,
  sourcesContent: false,
  metafile: true,
  logLevel: 'warning',
};

// One script, which V8 can cache. A module that is imported on demand still runs only then.
const cli = await build({
  ...shared,
  entryPoints: ['src/cli/main.ts'],
  outfile: 'dist/cli.cjs',
  format: 'cjs',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.dirname': '__dirname', 'import.meta.url': 'bundleUrl' },
  // Wrapped here as Node wraps a module, since doing that as it loads would copy the whole script.
  banner: {
    js: `(function (exports, require, module, __filename, __dirname) {
      'use strict'; const bundleUrl = require('node:url').pathToFileURL(__filename).href;`,
  },
  footer: { js: '})' },
  plugins: [lazyBuiltins, slimCompressors, slimFdir, slimUndici, withoutPriceTable],
});
// esbuild leaves regular expressions unescaped. With one character beyond ASCII, the script takes far longer to read.
const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
writeFileSync('dist/cli.cjs', readFileSync('dist/cli.cjs', 'utf8').replace(/[\u0080-\uffff]/g, escaped));
await writeCompileCache();

const library = await build({
  ...shared,
  entryPoints: ['src/index.ts'],
  outdir: 'dist',
  format: 'esm',
  splitting: true,
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  plugins: [requireBuiltins, slimCompressors, slimFdir, slimUndici, withoutPriceTable],
});
writeBundled([page, cli.metafile, library.metafile]);
