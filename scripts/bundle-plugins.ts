// Each of these takes milliseconds off the start of a command.
import { readFileSync } from 'node:fs';
import type { Plugin } from 'esbuild';

/** To `import` one of Node's modules runs all its getters, some of which load `fetch` or HTTP/2; to `require` it does not. */
export const requireBuiltins: Plugin = {
  name: 'require-builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === 'require-call' ? { path, external: true } : { path, namespace: 'builtin' },
    );
    bundler.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};

/** Most commands use none of these modules of Node, so each is loaded when one of its exports is first read. */
export const lazyBuiltins: Plugin = {
  name: 'lazy-builtins',
  setup(bundler) {
    const filter = /^node:(child_process|fs\/promises|readline|worker_threads|zlib)$/;
    bundler.onResolve({ filter }, ({ path, namespace }) =>
      namespace === 'lazy' ? { path, external: true } : { path, namespace: 'lazy' },
    );
    bundler.onLoad({ filter, namespace: 'lazy' }, async ({ path }) => ({
      contents: `for (const name of ${JSON.stringify(Object.keys((await import(path)).default))})
        Object.defineProperty(exports, name, { enumerable: true, get: () => require('${path}')[name] });`,
    }));
  },
};

const UNDICI_PARTS = {
  Agent: 'dispatcher/agent.js',
  EnvHttpProxyAgent: 'dispatcher/env-http-proxy-agent.js',
  errors: 'core/errors.js',
};

/** undici's entry also loads `fetch`, WebSockets, caches and mocks. A part that is missing here fails the build. */
export const slimUndici: Plugin = {
  name: 'slim-undici',
  setup(bundler) {
    bundler.onResolve({ filter: /^undici$/ }, ({ path }) => ({ path, namespace: 'slim' }));
    bundler.onLoad({ filter: /./, namespace: 'slim' }, () => ({
      resolveDir: '.',
      contents: Object.entries(UNDICI_PARTS)
        .map(([name, file]) => `export { default as ${name} } from 'undici/lib/${file}';`)
        .join('\n'),
    }));
    // Its HTTP/2 client is off by default, but loads Node's HTTP/2 and TLS all the same.
    bundler.onResolve({ filter: /^\.\/client-h2\.js$/ }, ({ path }) => ({ path, namespace: 'on-demand' }));
    bundler.onLoad({ filter: /./, namespace: 'on-demand' }, () => ({
      resolveDir: '.',
      contents: `module.exports = (...args) => require('undici/lib/dispatcher/client-h2.js')(...args);`,
    }));
  },
};

const PRICE_TABLE = /^(const \w+ = )\[\n.*?^\]/ms;

/** The price library begins with a table of its own, half a megabyte that the catalog replaces. */
export const withoutPriceTable: Plugin = {
  name: 'without-price-table',
  setup(bundler) {
    bundler.onLoad({ filter: /genai-prices[\\/]dist[\\/]index\.js$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      if (!PRICE_TABLE.exec(source)?.[0].includes('api_pattern'))
        throw new Error(`No price table was found in ${path}.`);
      return { contents: source.replace(PRICE_TABLE, '$1[]') };
    });
  },
};

const OPTIONAL_MATCHER = /__require\.resolve\("picomatch"\);\s*pm = __require\("picomatch"\);/;

/** fdir looks on the disk for a matcher that only its own `glob` uses. tinyglobby brings one, which is bundled. */
export const slimFdir: Plugin = {
  name: 'slim-fdir',
  setup(bundler) {
    bundler.onLoad({ filter: /fdir[\\/]dist[\\/]index\.mjs$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      if (!OPTIONAL_MATCHER.test(source)) throw new Error(`No optional matcher was found in ${path}.`);
      return { contents: source.replace(OPTIONAL_MATCHER, '') };
    });
  },
};

/** Its entry also loads Brotli's dictionary, gzip and a Snappy in WebAssembly, which Node and hyparquet have already. */
export const slimCompressors: Plugin = {
  name: 'slim-compressors',
  setup(bundler) {
    bundler.onLoad({ filter: /hyparquet-compressors[\\/]src[\\/]index\.js$/ }, () => ({
      contents: `export { decompress as decompressZstd } from 'fzstd'; export * from './lz4.js';`,
    }));
  },
};
