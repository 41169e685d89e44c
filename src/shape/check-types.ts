const NEGATABLE = [
  'equals',
  'equals-any',
  'contains',
  'contains-all',
  'contains-any',
  'icontains',
  'icontains-all',
  'icontains-any',
  'starts-with',
  'regex',
  'is-json',
  'contains-json',
  'is-xml',
  'contains-xml',
  'word-count',
  'number',
  'f1',
  'rouge-l',
  'similar',
  'tool-called',
  'expr',
  'javascript',
] as const;

export type NegatableType = (typeof NEGATABLE)[number];

export const CHECK_TYPES = [
  ...NEGATABLE,
  'choice',
  'recall',
  'run',
  'promptfoo',
  'decision',
  'judge',
  'pairwise',
  ...NEGATABLE.map((type) => `not-${type}`),
];
