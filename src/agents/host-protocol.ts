// A host keeps an agent's function loaded. It reads lines of JSON: first what to load, then one input a line.
// It answers each with a line of its own, which starts with `REPLY_MARK`. A number in place of an input asks it to wait
// up to that many milliseconds for the work that the last call left running.

/** A wrapper such as `conda run` may print to the same pipe. */
export const REPLY_MARK = 'harnessbench:';
