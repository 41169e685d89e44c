/** Made-up prose that is the same for the same seed, and compresses about as well as English. */
export function prose(seed: number, words: number): string {
  const random = generator(seed);
  // The power makes a few words common and most of them rare.
  return Array.from({ length: words }, () => VOCABULARY[Math.floor(random() ** 3 * VOCABULARY.length)]).join(' ');
}

/** A table of `count` different questions of 60 words, about 400 bytes a row. */
export function casesCsv(count: number): string {
  const rows = Array.from({ length: count }, (_, index) => `"Question ${index}, ${prose(index, 58)}"\n`);
  return `question\n${rows.join('')}`;
}

function generator(seed: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return (state >>> 0) / 2 ** 32;
  };
}

const VOCABULARY = ((random) =>
  Array.from({ length: 8000 }, () =>
    Array.from({ length: 3 + random() * 6 }, () => 'etaoinshrdlucmfwypvbgk'[Math.floor(random() ** 1.5 * 22)]).join(''),
  ))(generator(0));
