/** Quotes a word where needed, for a command that the reader will paste into a shell. */
export const shellWord = (word: string): string =>
  /^[\w@:./+][\w@:./+-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
