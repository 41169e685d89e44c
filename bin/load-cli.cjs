// Node 20 has no compile cache of its own, and compiling the bundle takes longer than a warm run does.
const { readFileSync } = require('node:fs');
const { createRequire, wrap } = require('node:module');
const { dirname, join } = require('node:path');
const { setFlagsFromString } = require('node:v8');
const { Script } = require('node:vm');

const filename = join(__dirname, '../dist/cli.cjs');

/** Runs the CLI, and gives its script. V8 ignores `cachedData` that another version of it has made. */
module.exports = (cachedData) => {
  // Optimising undici's WebAssembly parser takes more time and memory than it saves.
  setFlagsFromString('--liftoff-only');
  // With memory to spare, V8 lets garbage grow to four times the live heap before it collects.
  setFlagsFromString('--heap-growing-percent=100');
  const script = new Script(wrap(readFileSync(filename, 'utf8')), { filename, cachedData });
  script.runInThisContext()({}, createRequire(filename), {}, filename, dirname(filename));
  return script;
};
