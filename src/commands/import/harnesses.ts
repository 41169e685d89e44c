// One harness for each prompt, with a matrix over the providers that can share its steps.
import { isRecord } from '../../language/json.ts';
import { ValueError } from '../../system/errors.ts';
import { groupsOf } from './groups.ts';
import { asLiteral } from './handlebars.ts';
import { withTextsFilled } from './http-provider.ts';
import { Names } from './names.ts';
import { imageDetailsIn, promptText, stepFor } from './prompt-step.ts';
import type { Prompt } from './prompts.ts';
import { type ImportedModel, importModel, type PromptfooProvider } from './providers.ts';
import { type Fields, fieldsOf, type PromptfooConfig } from './source.ts';
import type { TemplateEnv } from './template-env.ts';
import type { Test } from './tests.ts';
import { apiOf } from './tools.ts';

export type PromptWithProvider = { prompt: Prompt; provider: PromptfooProvider };

export interface ImportContext {
  source: PromptfooConfig;
  env: Fields;
  templateEnv: TemplateEnv;
  /** The id of the adapter as a model. Asking for it has the file written. */
  adapter(extra: Fields): string;
}

const WITH_FIELDS = { fields: '{{case}}' };

export class Harnesses {
  readonly models: Record<string, Fields> = {};
  readonly harnesses: Fields = {};
  private readonly modelNames = new Names(['judge', 'embedder']);
  private readonly names = new Names();
  private readonly declared = new Map<string, string>();
  private texts = 0;

  constructor(
    private readonly tests: Test[],
    /** What the checks' code may read besides the output. */
    private readonly needs: { value: boolean; prompt: boolean },
    private readonly around: ImportContext,
  ) {}

  private declare(title: string, model: Fields): string {
    const key = JSON.stringify([title, model]);
    if (!this.declared.has(key)) this.declared.set(key, this.modelNames.take(title, 'model'));
    const name = this.declared.get(key) as string;
    this.models[name] = model;
    return name;
  }

  private adapted(title: string, extra: Fields, more?: Fields): string {
    const hasExtra = Object.values(extra).some((value) => value !== undefined);
    return this.declare(title, { id: this.around.adapter(extra), ...more, extra: hasExtra ? extra : undefined });
  }

  /** A prompt gives `detail` for each image, and a spec for the model. Notes where the two cannot agree. */
  private imageDetail({ text = '', at }: Prompt, { id }: Fields): string | undefined {
    const details = imageDetailsIn(promptText(text, this.tests[0]?.vars ?? {}));
    if (details.every((detail) => detail === 'auto')) return undefined;
    const isTaken = /^(low|high)$/.test(details.join()) && /chat|responses/.test(apiOf(String(id)) ?? '');
    if (isTaken) return details[0];
    this.around.source.note(
      'lost',
      at,
      'An image’s `detail` is not sent. A model of OpenAI’s APIs takes one, `low` or `high`.',
    );
    return undefined;
  }

  private modelFor({ prompt, provider }: PromptWithProvider, { model = {}, adapter }: ImportedModel): string {
    const image_detail = this.imageDetail(prompt, model);
    if (!adapter) return this.declare(provider.title, { ...model, image_detail });
    const promptOf = ({ vars, options }: Test): string => {
      if (prompt.text === undefined) throw new ValueError('This request needs Nunjucks on a prompt that code writes.');
      const { prefix = '', suffix = '' } = options;
      return promptText(`${prefix}${prompt.text}${suffix}`, vars);
    };
    const http = isRecord(adapter.http)
      ? withTextsFilled(adapter.http, this.tests, promptOf, () => `__text${++this.texts}`)
      : undefined;
    return this.adapted(provider.title, { ...adapter, http }, model);
  }

  /** The steps before the answer, and the keys by which it sends the prompt. */
  private promptSteps(prompt: Prompt, column: string): { before: Fields; sends: Fields } {
    const { code, config, text } = prompt;
    if (code) {
      const model = this.adapted(`${prompt.title}-function`, {
        prompt_function: code,
        config: Object.keys(config).length > 0 ? config : undefined,
      });
      return {
        before: { write: { model, prompt: asLiteral(code), extra: WITH_FIELDS, setup: true } },
        sends: { messages: '{{steps.write.data}}', prompt: '{{steps.write.text}}' },
      };
    }
    const [prefix, suffix] = ['prefix', 'suffix'].map((key) => {
      if (this.tests.every(({ options }) => !options[key])) return '';
      for (const { options, vars, fields } of this.tests)
        fields[`__var___${key}`] = vars[`__${key}`] = options[key] ?? '';
      return `{{ __${key} }}`;
    });
    const whole = { ...prompt, text: `${prefix}${text}${suffix}` };
    const sends = stepFor(whole, this.tests, column, this.around.source);
    if (this.needs.prompt)
      for (const { fields, vars } of this.tests) fields[`${column}_text`] = promptText(whole.text, vars);
    return { before: {}, sends };
  }

  /** For tests that bring their output as `providerOutput`, so that nothing is called. */
  addLogged(): void {
    for (const { fields, settings } of this.tests) fields.__output = settings.providerOutput;
    this.harnesses.logged = {
      output: '{{case.__output}}',
      evidence: this.needs.value ? { value: 'case.__output' } : undefined,
    };
  }

  add(pairs: [PromptWithProvider, ...PromptWithProvider[]], number: number): void {
    const { source, env } = this.around;
    const { prompt } = pairs[0];
    const column = `__prompt${number}`;
    const start = source.attempt(prompt.at, () => this.promptSteps(prompt, column));
    if (!start) return;
    const uses = pairs.flatMap((pair) => {
      const use = source.attempt(pair.provider.at, () => {
        const imported = importModel(pair.provider, prompt.config, env, source, Object.keys(start.sends).length > 1);
        const { adapter, transform, isJson = false } = imported;
        const hasTools = fieldsOf(imported.model?.extra).tools !== undefined;
        const api = hasTools ? apiOf(String(imported.model?.id)) : undefined;
        const reshape =
          (transform || hasTools) &&
          this.adapted(`${pair.provider.title}-transform`, { transform, is_json: isJson || undefined, api });
        const kind = {
          reshape,
          hasTools,
          isJson,
          isAdapted: Boolean(adapter),
          isApp: imported.model?.text !== undefined,
        };
        return { name: this.modelFor(pair, imported), kind };
      });
      return use ? [use] : [];
    });
    const groups = groupsOf(uses, ({ kind }) => kind);
    for (const group of groups) {
      const { name, kind } = group[0];
      const models = [...new Set(group.map((use) => use.name))];
      const model = models.length > 1 ? '{{vars.model}}' : name;
      const steps: Fields = {
        ...start.before,
        answer: { model, ...start.sends, extra: kind.isAdapted ? WITH_FIELDS : undefined },
      };
      const extra = kind.hasTools ? { ...WITH_FIELDS, tool_calls: '{{steps.answer.tool_calls}}' } : WITH_FIELDS;
      if (kind.reshape) steps.transform = { model: kind.reshape, prompt: '{{steps.answer.text}}', extra };
      const data = kind.reshape ? 'steps.transform.data' : kind.isAdapted ? 'steps.answer.data' : undefined;
      const evidence = {
        value: data ? `${data}.value` : kind.isApp ? 'steps.answer.data' : undefined,
        metadata: data && `${data}.metadata`,
        is_json: (kind.isJson && !data) || undefined,
        prompt: !this.needs.prompt ? undefined : prompt.code ? 'steps.write.text' : `case.${column}_text`,
      };
      const title = prompt.title ?? `prompt-${number}`;
      this.harnesses[this.names.take(groups.length > 1 ? `${title}-${name}` : title, 'prompt')] = {
        matrix: models.length > 1 ? { model: models } : undefined,
        steps,
        evidence: this.needs.value && Object.values(evidence).some(Boolean) ? evidence : undefined,
      };
    }
  }
}
