import { isRecord } from '../../language/json.ts';
import { type Position, type Problem, UsageError, ValueError } from '../../system/errors.ts';
import { redact } from '../../system/redact.ts';
import { HOW_TO_SEE_ALL, mostShown } from '../../text/long-lists.ts';
import type { Site } from './site.ts';

const MOST_SHOWN = 50;

/** Thrown to give up on a part of the spec whose fault has been noted already. `Problems.note` drops it. */
export const alreadyNoted = (): Error => new Error('follows from a fault that is noted');

/** Gathers all that is wrong with a spec, so that one run of the command shows it all. */
export class Problems {
  private readonly found = new Map<string, Problem>();
  /** Maps from which a bad entry was removed. What they now lack is not worth a second message. */
  readonly damaged = new WeakSet<object>();

  /** `secrets` are hidden where a message quotes a value that `${NAME}` has filled in. */
  constructor(private readonly secrets: string[] = []) {}

  add(at: Position | undefined, message: string, fix?: string): void {
    // Variants and heirs repeat a mistake that was made once.
    this.found.set([at?.file, at?.line, at?.column, message].join('\n'), {
      at,
      message: redact(message, this.secrets),
      fix: fix && redact(fix, this.secrets),
    });
    if (this.found.size > mostShown(MOST_SHOWN)) this.throwIfAny();
  }

  /** Notes an error that came from `site`'s value. */
  note(site: Site, error: unknown): void {
    if (error instanceof ValueError) {
      const isKey = error.near !== undefined && isRecord(site.value) && Object.hasOwn(site.value, error.near);
      this.add(isKey ? site.at(error.near).position() : site.position(error.near), error.message, error.fix);
    } else if (error instanceof UsageError) {
      for (const { at, message, fix } of error.problems) this.add(at ?? site.position(), message, fix);
    } else if (this.found.size === 0) throw error; // Else it follows from a fault that is already noted.
  }

  attempt<T>(site: Site, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.note(site, error);
      return undefined;
    }
  }

  get any(): boolean {
    return this.found.size > 0;
  }

  throwIfAny(): void {
    if (this.found.size === 0) return;
    const problems = [...this.found.values()].slice(0, mostShown(MOST_SHOWN));
    const rest =
      problems.length < this.found.size ? [{ message: 'There are more problems.', fix: HOW_TO_SEE_ALL }] : [];
    const files = [...new Set(problems.map(({ at }) => at?.file))];
    const order = (a: Problem, b: Problem): number =>
      files.indexOf(a.at?.file) - files.indexOf(b.at?.file) ||
      (a.at?.line ?? 0) - (b.at?.line ?? 0) ||
      (a.at?.column ?? 0) - (b.at?.column ?? 0);
    throw new UsageError([...problems.sort(order), ...rest]);
  }
}
