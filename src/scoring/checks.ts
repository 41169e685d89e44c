// Every criterion that needs no judge.

import { changesBetween, pathText } from '../language/changes.ts';
import { jsonIn, printedJson } from '../language/find-json.ts';
import { asText, isRecord, type Json, parseJson } from '../language/json.ts';
import { EACH, type Reference } from '../language/reference.ts';
import { areEqual, isTrue, quoted, readPath } from '../language/values.ts';
import type { Criterion, CriterionBody, Measure, Observation } from '../plan/rubric.ts';
import { overlay } from '../sandbox/files.ts';
import type { CommandRequest } from '../sandbox/types.ts';
import { CallError, ValueError } from '../system/errors.ts';
import { scriptsOfVerifier } from './own-scripts.ts';
import { similarity } from './similar.ts';
import type { Caller, Mark, Subject } from './types.ts';

export type Check = Criterion<Exclude<CriterionBody, { type: 'judge' | 'pairwise' | 'decision' }>>;
type SettledMark = Mark & { score: number };

const MOST_DIFFERENCES = 3;
const LONGEST_REASON = 2000;

/** What a user's scorer gave: true or false, a score from 0 to 1, or `{ score or pass, reason }`. */
function readScore(given: Json | undefined): SettledMark | undefined {
  const score = isRecord(given) ? (given.score ?? given.pass) : given;
  if (typeof score !== 'boolean' && !(typeof score === 'number' && score >= 0 && score <= 1)) return undefined;
  return { score: Number(score), reason: (isRecord(given) && asText(given.reason)) || `scored ${score}` };
}

type ExpressionCheck = Extract<Check, { type: 'expr' }>;

/** What the expression found in the output. */
function readingsOf({ readings, source }: ExpressionCheck, output: Json, subject: Subject): string[] {
  if (readings.size && source.includes('json(output)') && typeof output === 'string' && !jsonIn(output).length)
    return ['the output has no valid JSON'];
  return [...readings].flatMap(([text, reading]) => {
    try {
      return `${text} is ${quoted(subject.read(reading, { output }))}`;
    } catch (error) {
      // Behind `&&` or `||`, it was never worked out.
      if (error instanceof ValueError) return [];
      throw error;
    }
  });
}

function evaluate(check: ExpressionCheck, output: Json, subject: Subject): Mark {
  try {
    const value = subject.read(check.expression, { output });
    const score = typeof value === 'number' ? Math.min(1, Math.max(0, value || 0)) : Number(isTrue(value));
    const found = score === Number(!check.negated) ? [] : readingsOf(check, output, subject);
    const isKnown = ({ path }: Reference): boolean =>
      (path[0] === 'gold' || (path[0] === 'case' && found.length > 0)) && !path.includes(EACH);
    const known = new Set(
      check.expression.references
        .filter(isKnown)
        .map(({ text, path }) => `${text} is ${quoted(readPath(subject, path))}`),
    );
    const facts = [...found, ...known].join(' and ');
    const result = `${check.source} is ${quoted(value)}`;
    return { score, reason: found.length ? `${facts}, so ${result}` : result + (facts && `, where ${facts}`) };
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return { score: null, reason: `${check.source} cannot be worked out: ${error.message}` };
  }
}

/** Where a large value, such as a state, is not as wanted. Its first characters would not show that. */
function differences(wanted: Json, found: Json): string {
  const all = changesBetween(wanted, found).filter(({ from, to }) => !areEqual(from, to));
  const named = all.slice(0, MOST_DIFFERENCES).map((change) => {
    const place = pathText(change).replace(/^\./, '') || 'it';
    return `${place} is ${quoted(change.to)}, not ${quoted(change.from)}`;
  });
  return named.join('; ') + (all.length > named.length ? `; and ${all.length - named.length} more` : '');
}

function markOf({ pass, reason, wanted }: Observation, output: Json): Mark {
  const places = !pass && wanted && typeof output === 'object' ? differences(wanted as Json, output) : '';
  return { score: Number(pass), reason: places || reason };
}

function measure(check: Measure, found: Json): Mark {
  try {
    return check(found);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return { score: null, reason: error.message };
  }
}

async function runScorer(
  check: Extract<Check, { type: 'run' }>,
  input: Json,
  subject: Subject,
  caller: Caller,
): Promise<SettledMark> {
  const files = subject.read(check.files);
  const request: CommandRequest = {
    argv: subject.read(check.argv),
    files: overlay([subject.files, files]),
    stdin: JSON.stringify(input),
    ...(subject.workspace && { workspace: subject.workspace, discardsChanges: true }),
  };
  // A verifier's files and arguments may come from a model. A scorer's come from the spec and the case.
  request.scorer = check.own
    ? scriptsOfVerifier(request, check.own, subject)
    : { files: Object.keys(files), isGivenFiles: subject.files !== undefined };
  const { exit, stdout, stderr, killed } = (await caller.call('command', check.confinement, request)).result;
  const printed = printedJson(stdout);
  if (isRecord(printed) && 'score' in printed && !killed) {
    const mark = readScore(printed as Json);
    if (!mark)
      throw new CallError(
        'request',
        `The scorer of \`${check.name}\` printed the score ${quoted(printed.score)}. A score is from 0 to 1.`,
      );
    return mark;
  }
  const ending = killed ? `was stopped at its ${killed} limit` : `exited with ${exit}`;
  return {
    score: Number(exit === 0),
    reason: `${ending}\n${(stderr.trim() || stdout.trim()).slice(-LONGEST_REASON)}`.trim(),
  };
}

async function callModule(
  check: Extract<Check, { type: 'javascript' }>,
  input: Json,
  caller: Caller,
): Promise<SettledMark> {
  const usable = ({ text, failed }: { text: string; failed?: true }): boolean =>
    !failed && readScore(parseJson(text)) !== undefined;
  const { result } = await caller.call('tool', check.module, { name: check.module.name, arguments: input }, { usable });
  if (usable(result)) return readScore(parseJson(result.text)) as SettledMark;
  const fault = result.failed
    ? `failed: ${result.text}`
    : `gave ${quoted(result.text)}, and not true, false, a score from 0 to 1 or { score, reason }`;
  throw new CallError('request', `The module of the check \`${check.name}\` ${fault}`);
}

/** A null score means that the output is not of the form that the check needs, which fails it negated or not. */
export function runCheck(check: Check, output: Json, subject: Subject, caller: Caller): Mark | Promise<Mark> {
  if (check.type === 'text') {
    const seen = subject.read(check.check)(asText(output));
    return seen instanceof Promise ? seen.then((later) => markOf(later, output)) : markOf(seen, output);
  }
  if (check.type === 'measure') return measure(subject.read(check.check), output);
  if (check.type === 'similar') return similarity(check, output, subject, caller);
  if (check.type === 'expr') return evaluate(check, output, subject);
  const input = { output, gold: subject.gold ?? null, case: subject.case, ...subject.conduct };
  if (check.type === 'run') return runScorer(check, input, subject, caller);
  if (!check.assertion) return callModule(check, input, caller);
  const isNarrowed = Boolean(check.of || check.transform || check.extract);
  return callModule(check, { ...input, assertion: subject.read(check.assertion), isNarrowed }, caller);
}
