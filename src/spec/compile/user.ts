// The spec's `user` and `state`. Both see hidden columns, and neither depends on the harness.
import { asText, isRecord, type Json, parseJson } from '../../language/json.ts';
import { listIn } from '../../language/list.ts';
import { isEmpty, quoted } from '../../language/values.ts';
import type { Plan, User } from '../../plan/plan.ts';
import type { UserSpec } from '../../shape/user.ts';
import { ValueError } from '../../system/errors.ts';
import { digest } from '../../system/hash.ts';
import { suggest } from '../../text/suggest.ts';
import { alreadyNoted } from '../source/problems.ts';
import type { Site } from '../source/site.ts';
import { type Compilation, type Context, rootContext } from './context.ts';
import { optional, template, varsRead } from './value.ts';

const DEFAULT_STOP = '###STOP###';
const DEFAULT_MAX_TURNS = 30;
const MOST_TURNS = 1000;

/** A spreadsheet's cell has a list as JSON or as Python prints it, or one message a line. Commas separate nothing. */
function messagesIn(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  const text = asText(value).trim();
  return /^\[\s*["'{].*\]$/s.test(text) ? listIn(text) : text.split(/\s*\n\s*/);
}

function toScript(value: unknown, stop: string): string[] {
  const script = messagesIn(value).map((message) => {
    if (isRecord(message) && message.role === 'user') return asText(message.content);
    if (typeof message !== 'object' || message === null) return asText(message);
    throw new ValueError(`${quoted(message)} is not a message of the user’s`, 'A script is a list of texts.');
  });
  if (script.length === 0 || script.some(isEmpty) || script[0]?.includes(stop))
    throw new ValueError('the user’s script has an empty message, or none before its end', 'Give each turn a text.');
  if (script.length > MOST_TURNS) throw new ValueError(`a script can have at most ${MOST_TURNS} messages`);
  return script;
}

function toInstructions(value: unknown): string {
  if (isEmpty(value))
    throw new ValueError('the user’s instructions are empty', 'Say who the user is and what they want.');
  return asText(value);
}

/** A spreadsheet's cell spells a map or a list as JSON. */
function toState(value: unknown): Json {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return (value ?? null) as Json;
  const parsed = parseJson(value);
  if (parsed === undefined) throw new ValueError(`the state ${quoted(value)} is not valid JSON`);
  return parsed;
}

function compileUser(site: Site<UserSpec>, context: Context): User {
  const { model: name, script, instructions, stop = DEFAULT_STOP, stop_tools = [], max_turns } = site.value;
  const { spec, models } = context.compilation;
  const common = { stop, stopTools: stop_tools, isStop: (said: string) => said.includes(stop) };
  if (script !== undefined) {
    if (name !== undefined || instructions !== undefined)
      throw new ValueError('a `user` has a `script`, or a `model` with `instructions`', 'Remove one.', 'script');
    const messages = template(site.at('script'), context, (value) => toScript(value, stop));
    return { ...common, script: messages, maxTurns: max_turns ?? MOST_TURNS };
  }
  if (name === undefined || instructions === undefined)
    throw new ValueError(
      'a `user` needs a `script`, or a `model` with `instructions`',
      'For example: user: { model: customer, instructions: "{{case.goal}}" }',
    );
  const model = models.get(name);
  if (!model) {
    const declared = Object.keys(spec.value.models ?? {});
    if (declared.includes(name)) throw alreadyNoted();
    throw new ValueError(`there is no model \`${name}\``, suggest(name, declared), name);
  }
  context.uses.push(model.identity, JSON.stringify(model.sampling));
  const told = template(site.at('instructions'), context, toInstructions);
  return { ...common, model, instructions: told, maxTurns: max_turns ?? DEFAULT_MAX_TURNS };
}

/** `fingerprint` changes with anything in either, and is empty where the spec has neither. */
export function compileUserAndState(compilation: Compilation): Pick<Plan, 'user' | 'state'> & { fingerprint: string } {
  const { spec, columns, problems } = compilation;
  if (spec.value.user === undefined && spec.value.state === undefined) return { fingerprint: '' };
  const vars = spec.value.vars ?? {};
  const outline = { case: columns?.all ?? null, vars };
  const context = { ...rootContext(compilation, outline, vars), scoring: true };
  const site = spec.at('user') as Site<UserSpec>;
  const user = site.value && problems.attempt(site, () => compileUser(site, context));
  const state = optional(template, spec.at('state'), context, toState);
  if (columns) columns.isRead = true;
  const fingerprint = digest(JSON.stringify([spec.value.user, spec.value.state, context.uses, varsRead(context)]));
  return { user, state, fingerprint };
}
