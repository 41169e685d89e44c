// Each of these takes tens of milliseconds off the start of a command.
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
  },
};
