// Node 20 has no compile cache of its own, and compiling the bundle takes longer than a warm run does.
const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { dirname, join } = require('node:path');
const { setFlagsFromString } = require('node:v8');
const { Script } = require('node:vm');

const filename = join(__dirname, '../dist/cli.cjs');
const cacheFile = join(__dirname, '../dist/cli.cache');

/**
 * V8 checks its own version and the length of the source, but not the source itself. So the cache file begins with a
 * copy of the source that it was compiled from. Comparing the two is exact, and quicker than a hash.
 */
function compiledFrom(source) {
  if (!existsSync(cacheFile)) return undefined;
  const cache = readFileSync(cacheFile);
  return source.equals(cache.subarray(0, source.length)) ? cache.subarray(source.length) : undefined;
}

/** Runs the CLI. Gives a function that saves what V8 has compiled by then, for the build. */
exports.runCli = () => {
  // Optimising undici's WebAssembly parser takes more time and memory than it saves.
  setFlagsFromString('--liftoff-only');
  // With memory to spare, V8 lets garbage grow to four times the live heap before it collects.
  setFlagsFromString('--heap-growing-percent=100');
  // V8 starts with a young heap that a run outgrows at once, and would double it only a step at a time.
  // Node 24 lets that heap grow much larger, so there this would add 60 MB to a warm run.
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--semi-space-growth-factor=16');
  // With less inlining, V8 has optimised a run's code sooner, and the run is over before more would pay off.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=150');
  const source = readFileSync(filename);
  const script = new Script(source.toString(), { filename, cachedData: compiledFrom(source) });
  script.runInThisContext()({}, createRequire(filename), {}, filename, dirname(filename));
  return () => writeFileSync(cacheFile, Buffer.concat([readFileSync(filename), script.createCachedData()]));
};
