// The user's spec with harnesses added. The races load it from memory, and the result is saved as the same text.
import { readFileSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { Document, isMap, isPair, isScalar, parseDocument, visit } from 'yaml';
import { readPath } from '../../language/values.ts';
import { yamlOf } from '../../language/yaml.ts';
import type { Plan, Variant } from '../../plan/plan.ts';
import { loadSpec } from '../../spec/load.ts';
import { decodeText } from '../../system/decode.ts';
import { UsageError } from '../../system/errors.ts';
import { withSlashes } from '../../system/paths.ts';
import { changesBetween, draftOf, type HarnessDraft } from './draft.ts';

const NAMES_A_FILE = /^(file:\/\/|js:|python:)(.+)$/s;
const PATH_KEYS = ['js', 'workspace', 'recordings'];

/** Under the failsafe schema every value is text, so that `007` and `2.10` are written back as they were typed. */
const parse = (text: string): Document => parseDocument(text, { schema: 'failsafe' });
const nodeOf = (value: unknown): unknown => parse(yamlOf(new Document(value))).contents;

export class EditableSpec {
  readonly original: HarnessDraft;
  private readonly document: Document;

  constructor(
    readonly plan: Plan,
    readonly variant: Variant,
    overrides: string[] = [],
  ) {
    this.original = draftOf(plan, variant);
    this.document = parse(decodeText(readFileSync(plan.path), plan.path));
    for (const override of overrides) this.copyResolved((override.split('=')[0] as string).split('.'));
    if (!isMap(this.document.get('harnesses'))) this.copyResolved(['harnesses']);
  }

  /** Writes in a value as the loaded spec has it. Where the path leaves the file's own maps, all below there is copied. */
  private copyResolved(path: string[]): void {
    const outside = path.findIndex((_, depth) => !isMap(this.document.getIn(path.slice(0, depth + 1))));
    const place = outside < 0 ? path : path.slice(0, outside + 1);
    const value = readPath(this.plan.snapshot.resolved, place);
    if (value === undefined) this.document.deleteIn(place);
    else this.document.setIn(place, nodeOf(value));
  }

  /** A name for a new harness, such as `support-improved`. */
  freeName(suffix: string): string {
    const wanted = `${this.variant.info.name}-${suffix}`;
    let name = wanted;
    for (let number = 2; this.document.hasIn(['harnesses', name]); number++) name = `${wanted}-${number}`;
    return name;
  }

  private documentWith(harnesses: NewHarness[]): Document {
    const { info, vars } = this.variant;
    const axes = Object.entries(info.axes).map(([axis, label]) => [axis, { [label]: vars[axis] }]);
    const matrix = axes.length > 0 ? Object.fromEntries(axes) : undefined;
    const document = this.document.clone();
    for (const { name, description, draft } of harnesses) {
      const harness = { description, extends: info.name, matrix, ...changesBetween(this.original, draft) };
      document.setIn(['harnesses', name], nodeOf(harness));
    }
    const all = document.get('harnesses');
    if (isMap(all)) all.flow = false;
    return document;
  }

  /** Rejects with a UsageError where one of them is no valid harness. */
  load(harnesses: NewHarness[]): Promise<Plan> {
    return loadSpec(this.plan.path, { value: this.documentWith(harnesses) });
  }

  /** The spec's text, with its paths made to start from the folder of `file`. */
  textFor(file: string, harnesses: NewHarness[]): string {
    const document = this.documentWith(harnesses);
    const [from, to] = [this.plan.path, file].map((path) => dirname(resolve(path))) as [string, string];
    const moved = (path: string): string =>
      isAbsolute(path) || path.includes('${') ? path : withSlashes(relative(to, resolve(from, path))) || '.';
    if (from !== to) {
      visit(document, {
        Scalar(place, node, above) {
          const pair = above.at(-1);
          const key = place === 'value' && isPair(pair) && isScalar(pair.key) ? String(pair.key.value) : '';
          const [, prefix, path] = NAMES_A_FILE.exec(String(node.value)) ?? [];
          if (path) node.value = prefix + moved(path);
          else if (PATH_KEYS.includes(key)) node.value = moved(String(node.value));
        },
      });
    }
    return yamlOf(document);
  }

  /** Refuses now, before anything is paid for, a place from which the spec would not find the same files. */
  async requireSameAt(file: string): Promise<void> {
    const { plan, variant } = this;
    const moved = await loadSpec(file, { value: parse(this.textFor(file, [])) }).catch((error) => {
      if (!(error instanceof UsageError)) throw error;
    });
    const isSame =
      moved?.variants.some(({ info }) => info.fingerprint === variant.info.fingerprint) &&
      moved.scoring.fingerprint === plan.scoring.fingerprint &&
      moved.cases.length >= plan.cases.length;
    if (isSame) return;
    throw new UsageError({
      at: { file },
      message: `a copy of ${plan.path} saved here would not find the same files`,
      fix: 'Write it to the folder of the spec, and put any path that you gave with --set into the spec.',
    });
  }
}

export interface NewHarness {
  name: string;
  description?: string;
  draft: HarnessDraft;
}
