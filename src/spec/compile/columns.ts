import type { Case } from '../../datasets/case.ts';
import type { JsonObject } from '../../language/json.ts';
import type { Reference } from '../../language/reference.ts';
import { ValueError } from '../../system/errors.ts';
import { folded } from '../../text/folded.ts';
import { widen } from './outline.ts';

/** What the dataset's cases hold, learnt as they are read. */
export class DatasetColumns {
  /** Outlines by column. */
  readonly visible: Record<string, unknown> = Object.create(null);
  readonly hidden: Record<string, unknown> = Object.create(null);
  gold: unknown;
  /** For each rubric in use, a case of it that has no gold answer. */
  readonly withoutGold = new Map<string, string>();
  /** The first case of each rubric. The spec's own is under the empty name. */
  readonly rubrics = new Map<string, string>();
  /** Whether any two cases show a harness different fields, their ids aside. */
  differ = false;
  /** Whether any harness reads the case. */
  isRead = false;
  /** The folded names of the columns that templates and expressions read. Undefined once one reads the whole case. */
  private read? = new Set<string>();
  private first?: string;
  private readonly counts = new Map<string, number>();
  private readonly spellings = new Map<string, string>();
  private total = 0;

  /** What scoring sees. */
  get all(): Record<string, unknown> {
    return { ...this.visible, ...this.hidden };
  }

  see({ id, fields, hidden, gold, rubric = '' }: Case): void {
    this.total++;
    if (!this.differ) {
      const shown = JSON.stringify({ ...fields, id: undefined });
      this.first ??= shown;
      this.differ = shown !== this.first;
    }
    for (const name in fields) {
      this.visible[name] = widen(this.visible[name], fields[name]);
      this.counts.set(name, (this.counts.get(name) ?? 0) + 1);
    }
    for (const name in hidden) this.hidden[name] = widen(this.hidden[name], hidden[name]);
    if (!this.rubrics.has(rubric)) this.rubrics.set(rubric, id);
    if (gold !== undefined) this.gold = widen(this.gold, gold);
    else if (!this.withoutGold.has(rubric)) this.withoutGold.set(rubric, id);
  }

  /** The path with the column spelt as the dataset spells it: `case.question` reads a column `Question`. */
  match(path: Reference['path'], seesHidden: boolean): Reference['path'] {
    const [root, name, ...rest] = path;
    this.isRead ||= root === 'case' && !seesHidden;
    if (root === 'case' && typeof name === 'string') this.read?.add(folded(name));
    else if (root === 'case') this.read = undefined;
    if (root !== 'case' || typeof name !== 'string' || name in this.visible) return path;
    const like = (columns: object): string[] =>
      Object.keys(columns).filter((column) => folded(column) === folded(name));
    if (!seesHidden && (like(this.hidden).length > 0 || ['gold', 'rubric'].includes(folded(name)))) {
      throw new ValueError(
        `a harness cannot see \`case.${name}\``,
        'The gold answer, hidden columns and the rubric reach scoring only.',
      );
    }
    const [column, another] = like(seesHidden ? this.all : this.visible);
    if (column === undefined || another !== undefined || column === name) return path;
    this.spellings.set(name, column);
    return [root, column, ...rest];
  }

  /** Whether a template or an expression reads the column. */
  isUsed(column: string): boolean {
    return this.read?.has(folded(column)) ?? true;
  }

  /** How many cases lack a visible column. */
  lacking(column: string): number {
    return this.total - (this.counts.get(column) ?? this.total);
  }

  /** Gives the function that adds the spec's spellings to a case. They are not enumerable, so `{{case}}` is unchanged. */
  aliasAdder(): (item: Case) => Case {
    const spellings = [...this.spellings];
    const spell = (fields: JsonObject): JsonObject => {
      const copy = { ...fields };
      for (const [name, column] of spellings)
        if (column in fields) Object.defineProperty(copy, name, { value: fields[column] });
      return copy;
    };
    const spellCase = (item: Case): Case => ({
      ...item,
      fields: spell(item.fields),
      hidden: item.hidden && spell(item.hidden),
      typed: item.typed && spellCase(item.typed),
    });
    return spellings.length === 0 ? (item) => item : spellCase;
  }
}
