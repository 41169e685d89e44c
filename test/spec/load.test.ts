import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadSpec } from '../../src/spec/load.ts';
import { bench } from '../support/bench-spec.ts';
import { project, ROOT } from '../support/project.ts';

const HEAD = `models: { default: "ollama:m" }
cases: { from: [{ q: x, gold: y, why: z }], hide: [why] }
rubric: { criteria: { ok: { type: contains, value: ok } } }
`;
const withSteps = (steps, rest = '') =>
  `${HEAD}harnesses:\n  h:\n    steps:\n${steps.replace(/^/gm, '      ')}\n${rest}`;
const PLAIN = withSteps('a: { prompt: go }');
const load = (text, files = {}, options = {}) =>
  loadSpec(join(project({ 'spec.yaml': text, ...files }).dir, 'spec.yaml'), { env: {}, ...options });

test('all faults are shown at once, each with its place, its line and a fix, and nothing is sent', async () => {
  const { cli, write, server } = await bench();
  write({
    'ask.md': 'First line\nAbout {{case.topik}}',
    'spec.yaml': `models:
  default: { id: "openai:m", base_url: "${server.url}", temprature: 0 }
cases: [{ topic: x }]
rubric: { criteria: { ok: { type: contain, value: ok } } }
repeat: many
harnesses:
  h:
    steps:
      draft: { prompt: file://ask.md }
      vote: { prompt: "{{#if steps.drafts.text}}x{{/if}}" }
`,
  });
  const { code, stderr } = await cli(['run', 'spec.yaml']);
  expect([code, server.requests.length]).toEqual([2, 0]);
  expect(stderr).toMatch(
    /spec.yaml:2:\d+: `temprature` is not a key of a model\n.*\n.*\n {2}Did you mean `temperature`\?/,
  );
  expect(stderr).toContain('Did you mean `contains`?');
  expect(stderr).toContain('spec.yaml:5:9: `repeat` must be a whole number, not "many"');
  expect(stderr).toContain(
    'ask.md:2:9: `case` has no `topik`\n  2 | About {{case.topik}}\n    |         ^\n  Did you mean `topic`?',
  );
  expect(stderr).toContain('spec.yaml:10:30: `steps` has no `drafts`');
  expect(stderr).toContain('5 problems');
});

const bomb = `x-0: &a0 [x, x, x, x, x, x, x, x, x]\n${Array.from({ length: 12 }, (_, n) => `x-${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]`).join('\n')}`;
const doubling = Array.from(
  { length: 14 },
  (_, n) =>
    `  u${n}: { steps: { ${['a', 'b', 'c'].map((key) => `${key}: { use: ${n ? `u${n - 1}` : 'h'} }`).join(', ')} } }`,
).join('\n');
const digits = '[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]';

test.each([
  [
    'an unquoted negation',
    withSteps('a: { prompt: go }\nb:\n  if: !steps.a.valid\n  prompt: go', '    output: [a]'),
    /starts with ! is a tag/,
  ],
  [
    'an unquoted placeholder',
    withSteps('a:\n  prompt: {{case.q}}'),
    /:8:\d+: YAML reads a value that starts with \{\{ as a map/,
  ],
  ['a repeated key', withSteps('a: { prompt: go }\na: { prompt: again }'), /`a` stands twice/],
  ['gold', withSteps('a: { prompt: "{{case.gold}}" }'), /cannot see `case.gold`/],
  ['a hidden column', withSteps('a: { compute: case.why }'), /cannot see `case.why`/],
  [
    'gold in a verifier',
    withSteps('a: { verify: x, rubric: { criteria: { c: { type: equals, value: "{{gold}}" } } } }'),
    /Only scoring sees the gold/,
  ],
  ['a name without its root', withSteps('a: { prompt: "{{q}}" }'), /Did you mean `case.q`/],
  [
    'a field that the kind lacks',
    withSteps('a: { prompt: go }\nb: { compute: steps.a.score }'),
    /`steps.a` has no `score`/,
  ],
  [
    'a field that the schema lacks',
    withSteps('a: { prompt: go, schema: { properties: { kind: {} } } }\nb: { compute: steps.a.json.kid }'),
    /Did you mean `kind`/,
  ],
  [
    'a typo inside a macro',
    withSteps('a: { prompt: go, samples: 2 }\nb: { compute: "steps.a.items.map(t, t.txt)" }'),
    /Did you mean `text`/,
  ],
  [
    'a typo inside #each',
    withSteps('a: { prompt: go, samples: 2 }\nb: { prompt: "{{#each steps.a.items}}{{txt}}{{/each}}" }'),
    /Did you mean `text`/,
  ],
  ['an unknown function', withSteps('a: { compute: "majorty([1])" }'), /Did you mean `majority`/],
  ['a template for an expression', withSteps('a: { compute: "{{case.q}}" }'), /leave out the \{\{ \}\}/],
  ['an unclosed block', withSteps('a: { prompt: "{{#if case.q}}x" }'), /template cannot be read/],
  ['a circle of steps', withSteps('a: { prompt: "{{steps.b.text}}" }\nb: { prompt: go, needs: a }'), /a → b → a/],
  ['a circle of use', withSteps('a: { use: h }'), /h → h/],
  ['a circle of extends', withSteps('a: { prompt: go }', '    extends: h'), /`extends` goes in a circle/],
  ['a conditional last step', withSteps('a: { prompt: go }\nb: { prompt: go, if: case.q }'), /output: \[b, a\]/],
  ['two kinds', withSteps('a: { prompt: go, compute: "1" }'), /both `prompt` and `compute`/],
  ['a key of another kind', withSteps('a: { prompt: go, enforce: true }'), /belongs to: verify, run/],
  ['an invalid schema', withSteps('a: { prompt: go, schema: { type: strng } }'), /not a valid JSON Schema/],
  ['an unknown model', withSteps('a: { prompt: go, model: defualt }'), /Did you mean `default`/],
  ['a missing file', withSteps('a: { prompt: file://spek.txt }'), /there is no file/],
  ['a file that includes itself', `${PLAIN}vars: file://spec.yaml`, /includes itself/],
  ['an unset variable', PLAIN.replace('ollama:m', '${MODEL}'), /`MODEL` is not set/],
  ['a duration without a unit', withSteps('a: { prompt: go }', '    gates: { timeout: 30 }'), /500ms, 90s or 10m/],
  ['weights that do not add up', `${PLAIN}composite: { quality: 70, tokens: 20 }`, /sum to 90/],
  ['no judge', PLAIN.replace('contains', 'judge'), /no model `judge`/],
  [
    'a judge that competes',
    PLAIN.replace('contains', 'judge').replace('"ollama:m"', '"openai:gpt-4o", judge: "openrouter:openai/gpt-4o"'),
    /allow_self/,
  ],
  [
    'a case without gold',
    PLAIN.replace('value: ok', 'value: "{{gold}}"').replace('}]', '}, { id: bare, q: w, why: z }]'),
    /the case `bare` has none/,
  ],
  [
    'a case without a column',
    PLAIN.replace('go }', '"{{case.q}}" }').replace('}]', '}, { why: z }]'),
    /1 of the cases lack `q`/,
  ],
  ['a prediction on nobody', `${PLAIN}expect: [{ claim: c, that: results.hh.quality > 0 }]`, /Did you mean `h`/],
  ['an alias bomb', PLAIN + bomb, /more than 1,000,000 values/],
  ['deep nesting', `${PLAIN}x-deep: ${'['.repeat(200)}${']'.repeat(200)}`, /more than 100 levels/],
  [
    'very deep nesting',
    `${PLAIN}x-deep: ${'['.repeat(50_000)}${']'.repeat(50_000)}`,
    /spec.yaml:8.*more than 100 levels/,
  ],
  ['a list of too many values', `${PLAIN}x-long: [${'1,'.repeat(1_500_000)}]`, /more than 1,000,000 values/],
  ['a huge spec', `${PLAIN}# ${'x'.repeat(5 * 2 ** 20)}`, /limit of 4 MB/],
  [
    'a huge sweep',
    `${PLAIN}matrix: { ${[...'abcdefghi'].map((axis) => `${axis}: ${digits}`).join(', ')} }`,
    /1,000,000,000 variants/,
  ],
  ['a huge fan-out', withSteps('a: { prompt: go, samples: 1000000 }'), /from 1 to 10,000/],
  ['use that multiplies', PLAIN + doubling, /over 200,000 steps/],
])('%s is refused', async (_, text, message) => {
  await expect(load(text)).rejects.toThrow(message);
});

test('a stranger’s dataset can neither read files nor run code', async () => {
  const spec = (more) => PLAIN.replace(/cases: .*/, `cases: { from: file://cases.jsonl${more} }`);
  const files = { 'cases.jsonl': '{"q": "file://private.txt"}', 'private.txt': 'private' };
  expect((await load(spec(''), files)).cases.at(0).fields.q).toBe('file://private.txt');
  expect((await load(spec(', resolve: true'), files)).cases.at(0).fields.q).toBe('private');
  const rubric = { criteria: { c: { type: 'run', value: ['true'], sandbox: false } } };
  await expect(load(spec(''), { 'cases.jsonl': JSON.stringify({ q: 1, rubric }) })).rejects.toThrow(/would run code/);
});

test('extends merges maps, removes with null, and applies a list’s own changes in order', async () => {
  const harnesses = {
    base: { matrix: { n: [1] }, steps: { a: { prompt: 'long', system: 'S', temperature: 1 } } },
    short: { extends: 'base', steps: { a: { prompt: 'short' } } },
    cold: { extends: 'base', steps: { a: { temperature: 0, system: null } } },
    both: { extends: ['short', 'cold'] },
  };
  const { run, server } = await bench(undefined, { harnesses });
  await run(['--only', 'both']);
  expect(server.requests[0].body).toMatchObject({ temperature: 0, messages: [{ role: 'user', content: 'short' }] });
});

test('matrices, exclusions and ablations name their variants, and `vs` follows shared axes', async () => {
  const rest = `    ablate: [b]
  e: { extends: h, vs: h, matrix: { context: { full: a b, none: "" } }, exclude: [{ size: 2, context: none }] }
matrix: { size: [1, 2] }`;
  const { variants } = await load(withSteps('a: { prompt: go }\nb: { prompt: "{{steps.a.text}}" }', rest));
  expect(variants.map(({ info, graph }) => [info.id, info.vs, graph.output[0]])).toEqual([
    ['h[size=1]', undefined, 'b'],
    ['h[size=1,-b]', undefined, 'a'],
    ['h[size=2]', undefined, 'b'],
    ['h[size=2,-b]', undefined, 'a'],
    ['e[size=1,context=full]', 'h[size=1]', 'b'],
    ['e[size=1,context=none]', 'h[size=1]', 'b'],
    ['e[size=2,context=full]', 'h[size=2]', 'b'],
  ]);
});

test('${} reads the environment and then .env, --set overrides, and a column’s letter case does not matter', async () => {
  const parts = {
    cases: 'file://cases.csv',
    vars: { tone: 'dry' },
    harnesses: { h: { steps: { a: { prompt: '{{vars.tone}} {{case.question}} ${NAME} {{case}}' } } } },
  };
  const models = { default: { id: 'openai:${NAME}', base_url: '${URL}', max_tokens: '${CAP:-50}' } };
  const { run, cli, server, write } = await bench(undefined, { ...parts, models }, { 'cases.csv': 'Question\n007\n' });
  write({ '.env': `NAME=file\nURL=${server.url}\n` });
  await run(['--set', 'vars.tone=warm: very'], { env: { NAME: 'process' } });
  expect(server.requests[0]).toMatchObject({ model: 'process', prompt: 'warm: very 007 ${NAME} {"Question":"007"}' });
  expect(JSON.stringify(server.requests[0].body)).toMatch(/tokens":50\b/);
  expect(await cli(['run', 'spec.yaml', '--set', 'vars.tonne=x'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean `tone`?'),
  });
  expect(await cli(['run', 'spec.yaml', '--only', 'x*'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('matches no harness'),
  });
});

test('the editors’ schema accepts each shipped spec as it is typed, and not a misspelt key', () => {
  const validate = new Ajv({ strict: false }).compile(
    JSON.parse(readFileSync(join(ROOT, 'schemas/spec.schema.json'), 'utf8')),
  );
  for (const name of readdirSync(join(ROOT, 'configs'))) {
    expect([name, validate(parse(readFileSync(join(ROOT, 'configs', name), 'utf8'), { merge: true }))]).toEqual([
      name,
      true,
    ]);
  }
  expect(validate(parse(withSteps('a: { promt: go }')))).toBe(false);
});
