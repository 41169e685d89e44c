import type { Finding } from '../../results/run.ts';
import type { Flag } from '../../results/trial.ts';
import { listedNames, whole } from '../../text/wording.ts';
import { sumOf } from '../groups.ts';
import { countTrials, type Tally } from '../harness-trials.ts';
import type { Evidence } from './evidence.ts';

const READ_ONE = '`harnessbench show` prints a trial’s prompts and replies.';

/** What happened, then its cause and the next step. */
const EXPLANATIONS: Record<Flag, [string, string]> = {
  'all-reasoning': [
    'a reply was all reasoning and no answer',
    'Reasoning counts towards `max_tokens` and is never graded. Raise `max_tokens`, or lower `reasoning`.',
  ],
  truncated: [
    'a reply was cut off',
    'It reached the model’s output limit and was used as it stood. Raise `max_tokens`, or ask for less.',
  ],
  empty: [
    'the output was empty',
    `Its step was skipped or returned nothing, or its cell in a log is blank. ${READ_ONE}`,
  ],
  overflow: [
    'a prompt overflowed the model’s context',
    'That step gave no reply. Shorten its prompt, or use a model with a larger context.',
  ],
  'model-refused': ['the model declined to answer', `Its provider stopped the reply. Reword the prompt; ${READ_ONE}`],
  crashed: ['an agent crashed', 'That step gave no reply. `harnessbench show` prints the agent’s last words.'],
  'tool-failed': [
    'a tool call failed',
    `The model was given the error. If the tool was down, these scores are too low, and the next run makes those calls again. ${READ_ONE}`,
  ],
  'out-of-turns': [
    'a tool loop ran out of turns',
    'The model was still calling tools and had to answer with what it had. Raise `max_turns`.',
  ],
  'silent-turn': [
    'the harness said nothing in a turn of the conversation',
    `The user was shown "(no reply)", and went on. ${READ_ONE}`,
  ],
  'never-stopped': [
    'the user had not stopped by `user.max_turns`',
    'Such a trial scores 0. If the harness was not at fault, raise `max_turns`, or say in the user’s instructions when to stop.',
  ],
  'invalid-json': [
    'a reply did not fit its `schema`, even after the repair turn',
    'Simplify the schema, show an example in the prompt, or use a stronger model.',
  ],
  'missing-field': [
    'a step read a field that an earlier reply lacked',
    'Make the field required in that step’s `schema`, or guard the reading step with `if`.',
  ],
  'bad-value': [
    'a step was given a value that it could not use',
    'An earlier reply had the wrong type or size. Give that step a `schema`; `harnessbench show` names the value.',
  ],
  'meter-unused': [
    'metered code made no call through the meter',
    'If it called a model another way, its tokens and cost are too low. Let it take its address and key from the environment, as in OPENAI_BASE_URL and OPENAI_API_KEY.',
  ],
  'meter-refused': [
    'the meter refused a request of the code',
    'The code went on without an answer, so its scores or its tokens may be too low. `harnessbench show` gives the reason.',
  ],
  'work-left-running': [
    'the agent left a thread, task or timer running',
    'If that calls a model later, the call is not counted. Finish or cancel such work before the function returns.',
  ],
  'estimated-tokens': [
    'tokens were estimated from the length of the text',
    'The API reported no usage, so tokens, cost and composite are rough. Turn on the server’s usage reporting.',
  ],
};

/** A reply that was all reasoning is also empty and mostly cut off; the reader needs only the root cause. */
function shows(flag: Flag, { outcome: { flags = [] } }: Tally): boolean {
  if (!flags.includes(flag)) return false;
  if (flag === 'truncated') return !flags.includes('all-reasoning');
  const causes: Flag[] = ['all-reasoning', 'overflow', 'model-refused', 'crashed'];
  return flag !== 'empty' || !causes.some((cause) => flags.includes(cause));
}

export function flaggedTrials({ harnesses }: Pick<Evidence, 'harnesses'>): Finding[] {
  const flagged = harnesses.filter(({ scored }) => scored.some(({ outcome }) => outcome.flags?.length));
  return Object.entries(EXPLANATIONS).flatMap(([code, [seen, advice]]) => {
    const hit = flagged
      .map((harness) => ({
        id: harness.info.id,
        count: countTrials(harness, (tally) => shows(code as Flag, tally)),
        of: harness.quality.sample.trials,
      }))
      .filter(({ count }) => count);
    if (!hit.length) return [];
    const ids = hit.map(({ id }) => id);
    const share = `${whole(sumOf(hit, ({ count }) => count))} of ${whole(sumOf(hit, ({ of }) => of))}`;
    return { code, message: `In ${share} trials of ${listedNames(ids)}, ${seen}. ${advice}`, harnesses: ids };
  });
}
