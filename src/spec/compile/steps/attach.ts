import type { JsonObject } from '../../../language/json.ts';
import type { Scope } from '../../../language/values.ts';
import type { Attachment } from '../../../models/attachments/attachment.ts';
import { AttachmentLoader, type AttachmentSource } from '../../../models/attachments/source.ts';
import type { GivenMessage, SpecAttachments, StepAttachments, StepMessages } from '../../../plan/attachments.ts';
import type { Plan, Value } from '../../../plan/plan.ts';
import { CallError, type Problem, UsageError, ValueError } from '../../../system/errors.ts';
import { HOW_TO_SEE_ALL, mostShown } from '../../../text/long-lists.ts';
import { whole } from '../../../text/wording.ts';
import type { Site } from '../../source/site.ts';
import type { Context } from '../context.ts';
import { asIs, BROKEN, dependsOnCaseAlone, fixed, template, varsRead } from '../value.ts';
import { type AttachmentRoot, confinedTo, NOWHERE, sourcesIn, withinStepLimits } from './attachment-sources.ts';

const MOST_SHOWN = 10;

type Sources = Value<AttachmentSource[]>;

/** An item of `attach`, given the place in which the paths of cases and models lie. */
type Entry = (place: AttachmentRoot) => Sources;

/** An item of `attach` that the case alone decides. */
interface CaseEntry {
  read(fields: JsonObject): AttachmentSource[];
  /** Under an `if`, it may be meant for some cases only. */
  isConditional: boolean;
}

/** Compiles the `attach` of each step, and keeps what must be known of all of them together. */
export class Attacher implements SpecAttachments {
  readonly columns = new Set<string>();
  private readonly loader = new AttachmentLoader();
  private readonly caseEntries = new Map<string, CaseEntry>();
  private readonly ownFiles = new Map<string, { source: AttachmentSource; site: Site }>();

  compile(site: Site, context: Context): StepAttachments | undefined {
    if (site.value === undefined) return undefined;
    const place = confinedTo(context.compilation.datasetFolder);
    const entries = site.listed().map((entry) => this.compileEntry(entry, context, place));
    const within = (where: AttachmentRoot): Sources => {
      const items = entries.map((entry) => entry(where));
      return {
        references: items.flatMap(({ references }) => references),
        read: (scope, onMissing) => withinStepLimits(items.flatMap((item) => item.read(scope, onMissing))),
      };
    };
    return { ...within(place), served: within(NOWHERE), load: (sources) => this.load(sources) };
  }

  /** A conversation that a case holds can have files in its messages, which count as attached for that case. */
  withFiles(messages: Value<GivenMessage[]>): StepMessages {
    const { references } = messages;
    const [only, another] = references;
    if (only?.path[0] === 'case' && !another) {
      const read = (fields: JsonObject): AttachmentSource[] =>
        messages.read({ case: fields }).flatMap(({ files = [] }) => files);
      this.columns.add(String(only.path[1]));
      this.caseEntries.set(`messages ${only.text}`, { read, isConditional: true });
    }
    return { ...messages, load: (sources) => this.load(sources) };
  }

  private compileEntry(site: Site, context: Context, dataset: AttachmentRoot): Entry {
    const own: Context = { ...context, reads: [] };
    const given = template(site, own, asIs);
    context.reads.push(...own.reads);
    if (given === BROKEN) return () => BROKEN;
    if (given.fixed) {
      const files = this.compileOwnFiles(given.fixed.value, site, context);
      return () => files;
    }

    const { references } = given;
    const entry: Entry = (place) => ({
      references,
      read: (scope, onMissing) => sourcesIn(given.read(scope, onMissing), place),
    });
    const { read } = entry(dataset);
    for (const { path } of references) if (path[0] === 'case') this.columns.add(String(path[1]));
    const vars: Scope = context.fixedVars;
    if (dependsOnCaseAlone(given, context)) {
      const key = JSON.stringify([site.value, varsRead(own)]);
      const isConditional = context.conditional && this.caseEntries.get(key)?.isConditional !== false;
      this.caseEntries.set(key, { read: (fields) => read({ case: fields, vars }), isConditional });
    }
    return entry;
  }

  /** Files that the spec itself names may be anywhere, as any other of its files may. */
  private compileOwnFiles(value: unknown, site: Site, { compilation: { files, problems } }: Context): Sources {
    const { folder, guard } = files.around(site.origin.file.folder);
    const place: AttachmentRoot = { folder, allow: (path) => guard?.path(path) };
    const sources = problems.attempt(site, () => sourcesIn(value, place));
    for (const source of sources ?? []) this.ownFiles.set(source.label, { source, site });
    return sources ? fixed(sources) : BROKEN;
  }

  private async load(sources: AttachmentSource[]): Promise<Attachment[]> {
    try {
      return await Promise.all(sources.map((source) => this.loader.load(source)));
    } catch (error) {
      throw error instanceof ValueError ? new CallError('spec', `${error.message}. ${error.fix}`) : error;
    }
  }

  async ofCase(fields: JsonObject): Promise<Attachment[]> {
    const files: Attachment[] = [];
    for (const { read, isConditional } of this.caseEntries.values()) {
      try {
        files.push(...(await this.load(read(fields))));
      } catch (error) {
        if (!isConditional || !(error instanceof ValueError || error instanceof CallError)) throw error;
      }
    }
    return files;
  }

  sourcesOf(fields: JsonObject): AttachmentSource[] {
    return [...this.caseEntries.values()].flatMap(({ read }) => {
      try {
        return read(fields);
      } catch (error) {
        if (error instanceof ValueError) return [];
        throw error;
      }
    });
  }

  /** Refuses files that are missing or of another kind. It reads only their first bytes, and comes before any call. */
  async refuseUnusable({ cases, withColumnAliases }: Pick<Plan, 'cases' | 'withColumnAliases'>): Promise<void> {
    const entries = [...this.caseEntries.values()].filter(({ isConditional }) => !isConditional);
    if (entries.length + this.ownFiles.size === 0) return;
    const { requireType, TELLING_BYTES } = await import('../../../models/attachments/inspect.ts');
    const problems: Problem[] = [];
    let faults = 0;
    const check = (sources: () => AttachmentSource[], lead: string, at: () => Problem['at']): void => {
      try {
        for (const { read, label } of sources()) requireType(read(TELLING_BYTES), label);
      } catch (error) {
        if (!(error instanceof ValueError || error instanceof CallError)) throw error;
        const fix = error instanceof ValueError ? error.fix : undefined;
        if (++faults <= mostShown(MOST_SHOWN)) problems.push({ at: at(), message: lead + error.message, fix });
      }
    };
    for (const { source, site } of this.ownFiles.values())
      check(
        () => [source],
        '',
        () => site.position(),
      );
    for (let index = 0; index < cases.length && entries.length > 0; index++) {
      const { id, fields } = withColumnAliases(cases.at(index));
      const sources = (): AttachmentSource[] => entries.flatMap(({ read }) => read(fields));
      check(sources, `\`attach\` cannot use the case \`${id}\`: `, () => cases.positionOf?.(index));
    }
    if (faults > problems.length)
      problems.push({ message: `In all, there are ${whole(faults)} such faults.`, fix: HOW_TO_SEE_ALL });
    if (problems.length > 0) throw new UsageError(problems);
  }
}
