import type { Chat } from '../../engine/chat/chat.ts';
import { asText, type Json, type JsonObject } from '../../language/json.ts';
import { isEmpty, readPath } from '../../language/values.ts';
import type { Plan, Variant } from '../../plan/plan.ts';
import { UsageError } from '../../system/errors.ts';
import { folded } from '../../text/folded.ts';
import { suggest } from '../../text/suggest.ts';
import { asName } from '../../text/wording.ts';
import { caseReads } from './case-reads.ts';
import { Rejection } from './rejection.ts';
import { badRequest, objectIn, type TurnRequest } from './request.ts';

/** What a turn gives the engine. */
export interface Filled {
  fields: JsonObject;
  /** Absent where the harness takes the conversation in a field. */
  chat?: Chat;
  /** The user's side of this turn, for later ones. */
  said: string;
  /** The same, where the spec has a `user`, and its harnesses read `input`. */
  input?: string;
}

interface Need {
  path: string[];
  /** Whether every case of the dataset has something there. If not, the harness has been run without it. */
  always: boolean;
  guarded: boolean;
}

const BOOKKEEPING = ['id', 'tags'];
const allNames = (names: string[]): string => names.map(asName).join(', ');

/** Turns a request into a case like those of the dataset, so that the harness sends the prompts that were measured. */
export class CaseForm {
  /** The dataset's visible columns in its order, each with the value that it takes where a request leaves it out. */
  private readonly columns = new Map<string, Json | undefined>();
  /** A client may send a row of the dataset as it is. */
  private readonly scoringOnly = new Set(['gold', 'rubric']);
  /** The columns that hold lists or maps, and so cannot take a text. */
  private readonly structured = new Set<string>();
  private readonly needs: Need[];
  private readonly historyField?: string;
  private readonly chosen?: string;

  constructor(
    private readonly plan: Plan,
    variant: Variant,
    textField?: string,
  ) {
    for (const { fields, hidden = {} } of plan.cases) {
      for (const [name, value] of Object.entries(fields)) {
        if (!this.columns.has(name) || isEmpty(value)) this.columns.set(name, isEmpty(value) ? value : undefined);
        if (typeof value === 'object' && value !== null) this.structured.add(name);
      }
      for (const name in hidden) this.scoringOnly.add(folded(name));
    }
    const reads = caseReads(variant);
    const histories = reads.flatMap(({ asMessages, path: [name = ''] }) => (asMessages && this.columnOf(name)) || []);
    this.historyField = histories.find((column) => this.structured.has(column));

    const whole = [...this.columns.keys()].filter((name) => !BOOKKEEPING.includes(name));
    const needs = new Map<string, Need>();
    for (const read of reads) {
      const [first, ...rest] = read.path;
      for (const column of first === undefined ? whole : [this.columnOf(first) ?? first]) {
        const path = [column, ...rest];
        const guarded = read.guarded && needs.get(path.join('.'))?.guarded !== false;
        if (column !== this.historyField) needs.set(path.join('.'), { path, guarded, always: true });
      }
    }
    this.needs = [...needs.values()];
    for (const { fields } of plan.cases)
      for (const need of this.needs) need.always &&= !isEmpty(readPath(fields, need.path));

    this.chosen = textField && this.columnOf(textField);
    if (textField !== undefined && !this.chosen)
      throw new UsageError({
        message: `--field ${textField} is no field of the cases`,
        fix: suggest(textField, whole),
      });
  }

  /** What a request needs, in a sentence. */
  describe(): string {
    const target = this.plan.user ? undefined : this.targetOfText({});
    const others = this.missingIn({}).filter((name) => name !== target);
    const text = this.plan.user ? 'A turn’s text becomes `input`.' : target && `A turn’s text becomes case.${target}.`;
    return [text, others.length > 0 && `Each turn needs ${allNames(others)} under \`case\`.`].filter(Boolean).join(' ');
  }

  fill({ text, fields: sent = {} }: TurnRequest, chat: Chat): Filled {
    const given = this.known(sent);
    if (this.plan.user && text === undefined) throw badRequest('A turn of this harness needs `input`, a text.');
    if (text !== undefined && !this.plan.user) Object.assign(given, this.placed(text, given));
    const missing = this.missingIn(given);
    if (missing.length > 0) throw this.lacking(missing);
    const values = Object.values(given);
    const said = text ?? asText(values.length === 1 ? values[0] : given);

    if (this.historyField)
      given[this.historyField] ??= [
        ...(chat.system ? [{ role: 'system', content: chat.system }] : []),
        ...chat.turns,
      ] as Json;
    const entries = [...this.columns].map(([name, empty]) => [name, given[name] === undefined ? empty : given[name]]);
    const fields = Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    return {
      fields: this.plan.withColumnAliases({ id: '', fields }).fields,
      chat: this.historyField ? undefined : chat,
      said,
      input: this.plan.user && text,
    };
  }

  private columnOf(name: string): string | undefined {
    return this.columns.has(name) ? name : [...this.columns.keys()].find((column) => folded(column) === folded(name));
  }

  private known(sent: JsonObject): JsonObject {
    const given: JsonObject = Object.create(null);
    for (const [name, value] of Object.entries(sent)) {
      const column = this.columnOf(name);
      if (column !== undefined) given[column] = value;
      else if (!this.scoringOnly.has(folded(name)) && !BOOKKEEPING.includes(name))
        throw new Rejection('unknown_field', `A case has no \`${name}\`. ${suggest(name, this.columns.keys())}`);
    }
    return given;
  }

  private missingIn(given: JsonObject): string[] {
    const lacks = ({ path, always, guarded }: Need): boolean => always && !guarded && readPath(given, path) == null;
    return [
      ...new Set(
        this.needs
          .filter(lacks)
          .map(({ path }) => (Object.hasOwn(given, path[0] as string) ? path.join('.') : (path[0] as string))),
      ),
    ];
  }

  /** The fields that a text could be meant for: the most needed of those that the request leaves open. */
  private openIn(given: JsonObject): string[] {
    const open = this.needs.filter(
      ({ path: [name = ''] }) => !Object.hasOwn(given, name) && !this.structured.has(name),
    );
    const tiers = [open.filter(({ always, guarded }) => always && !guarded), open.filter(({ always }) => always), open];
    return [...new Set(tiers.find((tier) => tier.length > 0)?.map(({ path }) => path[0] as string))];
  }

  private targetOfText(given: JsonObject): string | undefined {
    const open = this.chosen ? [this.chosen].filter((name) => !(name in given)) : this.openIn(given);
    return open.length === 1 ? open[0] : undefined;
  }

  private placed(text: string, given: JsonObject): JsonObject {
    const target = this.targetOfText(given);
    const missing = this.missingIn(given);
    const isEnough = target !== undefined && missing.every((name) => name === target);
    // For a chat client that can send nothing but messages.
    const fields = isEnough ? undefined : objectIn(text);
    if (fields) return this.known(fields);
    if (target !== undefined) return { [target]: text };
    const open = [...new Set([...missing, ...(this.chosen ? [] : this.openIn(given))])];
    if (open.length === 0)
      throw badRequest('The harness would not read this text: no field of the case is left for it.');
    throw new Rejection(
      'missing_field',
      `The harness reads ${allNames(open)}, which one text cannot fill. Send fields under \`case\`, or as a JSON object in the text.`,
    );
  }

  private lacking(missing: string[]): Rejection {
    return new Rejection(
      'missing_field',
      `The harness reads ${allNames(missing)}, which the request lacks. Add that under \`case\`.`,
    );
  }
}
