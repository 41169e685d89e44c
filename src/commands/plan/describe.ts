import { Chalk } from 'chalk';
import { ASSUMED_ITEMS } from '../../forecast/assume.ts';
import type { Outlay } from '../../forecast/bill.ts';
import { ASSUMED_METERED_CALLS, ASSUMED_REPLY_TOKENS, type Assumption } from '../../forecast/stand-in.ts';
import { harnessField } from '../../report/cells.ts';
import { type Section, tableOf } from '../../report/document.ts';
import { between, costRange, forecastLine } from '../../report/forecast-line.ts';
import type { RenderOptions } from '../../report/formats/render.ts';
import { terminalText } from '../../report/formats/terminal.ts';
import { graphLines } from '../../report/graph.ts';
import { oneLine, printable } from '../../report/plain-text.ts';
import { listed, mark, runSize, shortened, whole } from '../../text/wording.ts';
import type { Preview } from './preview.ts';

const MOST_DRAWN = 40;
const PROMPT_LINES = 4;

const METHOD =
  'Tokens are estimated from the prompts’ length. The upper figure assumes that every branch, round and repair runs. A call that harnesses share is counted once.';
const ASSUMPTIONS: Record<Assumption, string> = {
  reply: `Without \`max_tokens\`, a reply is assumed to be at most ${whole(ASSUMED_REPLY_TOKENS)} tokens, but a reasoning model can use more. For a hard limit, use \`--budget\`.`,
  metered: `Metered code is not run here. It is assumed to make 1 to ${ASSUMED_METERED_CALLS} calls, or as many as \`gates.calls\` allows, and none that are cached.`,
  unmetered: 'These tokens leave out the model calls inside an app, or inside an agent with no `meter`.',
  items: `A list or a count that a model writes is assumed to be at most ${ASSUMED_ITEMS} items or rounds.`,
};

/** A message of a first prompt: its first lines, or with `full` all of them. */
function messageLines(role: string, content: string, fit: (line: string) => string, full?: boolean): string[] {
  const lines = printable(content)
    .split('\n')
    .filter((line) => full || line.trim());
  const cut = full ? [] : lines.splice(PROMPT_LINES);
  const more = cut.length > 0 ? [`  │ … ${whole(content.length)} characters; --full shows all`] : [];
  return [`  ${role}:`, ...lines.map((line) => fit(`  │ ${line}`)), ...more];
}

function drawings({ harnesses }: Preview, { color, width, full }: RenderOptions): string[] {
  const paint = new Chalk({ level: color ? 1 : 0 });
  const fit = (line: string): string => (full ? line : shortened(line, width));
  const firstWith = new Map<string, string>();
  const drawn = full ? harnesses : harnesses.slice(0, MOST_DRAWN);
  const blocks = drawn.map(({ id, description = '', graph, first_prompt }) => {
    const files = first_prompt.flatMap(({ attached = [] }) =>
      attached.map((file) => fit(`  attached: ${oneLine(file)}`)),
    );
    const prompt = first_prompt.flatMap(({ role, content }) => {
      const earlier = firstWith.get(content);
      if (earlier && earlier !== id) return [fit(`  ${role}: as in ${oneLine(earlier)}`)];
      firstWith.set(content, id);
      return messageLines(role, content, fit, full);
    });
    const lines = graphLines(graph);
    const steps = lines.length > 0 ? lines : ['No steps: its `output` is scored as it stands.'];
    const heading = fit(`${oneLine(id)}  ${oneLine(description)}`.trimEnd());
    return [
      paint.bold(heading),
      ...steps.map((line) => fit(`  ${line}`)),
      // Right below a graph, the prompt would pass for that of its last step.
      ...(steps.length > 1 && prompt.length > 0 ? ['', '  Its first call:'] : []),
      ...files,
      ...prompt.map((line) => paint.dim(line)),
    ].join('\n');
  });
  if (drawn.length < harnesses.length)
    blocks.push(`… and ${harnesses.length - drawn.length} more. Use --only or --full to see them.`);
  return blocks.map((block) => `${block}\n\n`);
}

function detection({ graded, pass_fail }: Preview['detectable']): string {
  if (graded === null)
    return 'This run is too small to show that any harness is better than another. Add cases or repeats.';
  const binary = pass_fail === null ? 'none' : `about ${mark(pass_fail)}`;
  return `The smallest difference in quality that this run is likely to detect: about ${mark(graded)} under a graded rubric, ${binary} under a pass/fail one.`;
}

function warningsOf({ findings, missing_keys: keys, missing_packages: packages, calls, waiting }: Preview): string[] {
  const warnings = findings.map(({ message }) => message);
  if (keys.length > 0 && calls.most + waiting > 0)
    warnings.push(`A real run needs ${listed(keys)}. \`run --simulate\` needs no key.`);
  if (packages.length > 0 && calls.most > 0)
    warnings.push(`A real run needs a library to sign in. Run \`npm install ${packages.join(' ')}\`.`);
  return warnings;
}

function sections(preview: Preview, { full }: RenderOptions): Section[] {
  const { harnesses, judge, user, assumptions, unpriced } = preview;
  const rows: (Outlay & { id: string; cached?: number })[] = [
    ...harnesses,
    ...(user.tokens.most > 0 ? [{ id: '(user)', ...user }] : []),
    ...(judge.tokens.most > 0 ? [{ id: '(judge)', ...judge }] : []),
  ];
  const table = tableOf(rows, [
    harnessField,
    { title: 'Cached', cell: ({ cached }) => (cached === undefined ? '' : whole(cached)) },
    { title: 'To send', cell: ({ calls }) => between(calls) },
    { title: 'Tokens', cell: ({ tokens }) => between(tokens) },
    (unpriced.length === 0 || preview.known_cost_usd.most > 0) && {
      title: 'Cost',
      cell: ({ cost_usd }) => (cost_usd ? costRange(cost_usd) : 'unknown'),
    },
  ]);
  const assumed = Object.entries(ASSUMPTIONS).filter(([name]) => assumptions.includes(name as Assumption));
  const notes = [METHOD, ...assumed.map(([, note]) => note)];
  const missed = harnesses.filter(({ why_not_cached }) => why_not_cached);
  const explained = full ? missed : missed.slice(0, MOST_DRAWN);
  const unexplained = missed.length - explained.length;

  return [
    { table, notes: preview.calls.most > 0 ? notes : [] },
    missed.length > 0
      ? {
          title: 'Why each harness misses the cache',
          items: explained.map(({ id, why_not_cached }) => ({ mark: '-', text: `${id}: ${why_not_cached}` })),
          notes: unexplained > 0 ? [`${whole(unexplained)} more miss it. Use --full to see why.`] : [],
        }
      : {},
    { items: warningsOf(preview).map((text) => ({ mark: '!', tone: 'warning', text })) },
    { lead: forecastLine(preview), notes: harnesses.length > 1 ? [detection(preview.detectable)] : [] },
  ];
}

export function renderPreview(preview: Preview, options: RenderOptions): string[] {
  const { name, harnesses, cases, repeat } = preview;
  const title = `${name}: ${runSize(harnesses.length, cases, repeat)}`;
  return [
    `${terminalText([{ title }], options)}\n`,
    ...drawings(preview, options),
    terminalText(sections(preview, options), options),
  ];
}
