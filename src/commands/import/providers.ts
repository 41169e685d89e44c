// The config's `providers`, and what each becomes.
import { basename, resolve } from 'node:path';
import { isRecord } from '../../language/json.ts';
import { type Position, ValueError } from '../../system/errors.ts';
import { statOf } from '../../system/paths.ts';
import { mapTexts } from '../../system/redact.ts';
import { codeOf } from './assertions.ts';
import { hostedModel } from './hosted-models.ts';
import { asApp, httpRequestOf, withVariablesEscaped } from './http-provider.ts';
import { Settings } from './settings.ts';
import {
  type Fields,
  fieldsOf,
  isCode,
  isFileReference,
  isStructured,
  listOf,
  type PromptfooConfig,
} from './source.ts';

export interface PromptfooProvider {
  id: string;
  /** What its model is named after. */
  title: string;
  /** What a test's `providers` can call it. */
  labels: string[];
  written: Fields;
  at: Position;
}

export interface ImportedModel {
  /** The spec's model, or else `adapter`: the `extra` that tells the adapter what to call. */
  model?: Fields;
  adapter?: Fields;
  /** Code that changes each output. */
  transform?: string;
  /** Whether promptfoo would hand code the output as a parsed value. */
  isJson?: boolean;
}

const isAddress = (id: string): boolean => /^(https?$|https?:\/\/|\{\{\s*env)/.test(id);

/** The name of the model or the script. An address or a command may hold a key, so neither is used. */
function titleOf(id: string): string {
  if (isAddress(id)) return 'app';
  const script = /([\w-]+)\.(py|[cm]?[jt]s|sh)\b/.exec(id)?.[1];
  return (
    script ??
    (id.startsWith('exec:') ? 'program' : basename(id.replace(/^\w+:((chat|messages|completion|responses):)?/, '')))
  );
}

export function readProviders(given: unknown, at: Position, source: PromptfooConfig): PromptfooProvider[] {
  return listOf(given).flatMap((entry, index) => {
    const place = Array.isArray(given) ? source.at(given, index) : at;
    const providers = source.attempt(place, () => {
      const [key, inner] = Object.entries(fieldsOf(entry))[0] ?? [];
      const isKeyed = isRecord(entry) && !entry.id && isRecord(inner) && key !== 'config';
      const written = isKeyed ? { label: inner.id, ...inner, id: key } : isRecord(entry) ? entry : { id: entry };
      if (typeof written.id !== 'string') throw new ValueError('This provider has no `id`.');
      const { id, label } = written as { id: string; label?: string };
      if (isFileReference(id) && isStructured(id)) return readProviders(source.follow(id), place, source);
      const title = String(label ?? titleOf(id));
      return [{ id, title, labels: [id, String(label ?? id)], written, at: place }];
    });
    return providers ?? [];
  });
}

/** A model's settings for promptfoo's `delay`, the milliseconds between two calls. */
export const paceForDelay = (delay: unknown): Fields | undefined =>
  Number(delay) > 0 ? { concurrency: 1, rpm: Math.ceil(60_000 / Number(delay)) } : undefined;

/** The words of an `exec:` command. It runs in the config's folder. */
function commandIn(id: string, settings: Settings, source: PromptfooConfig): string[] {
  const words = Array.from(
    settings.clean(id.slice(5)).matchAll(/"([^"]*)"|'([^']*)'|\S+/g),
    ([word, a, b]) => a ?? b ?? word,
  );
  for (const word of words) if (statOf(resolve(source.folder, word))?.isFile()) source.locate(word);
  return words;
}

/** `overrides` is a prompt's own `config`. An app gets a prompt of several messages only through the adapter. */
export function importModel(
  { id, title, written, at }: PromptfooProvider,
  overrides: Fields,
  env: Fields,
  source: PromptfooConfig,
  isChat = false,
): ImportedModel {
  source.loseOthers(
    written,
    ['id', 'label', 'config', 'prompts', 'transform', 'env', 'delay', 'description'],
    'a provider',
  );
  const own = fieldsOf(source.follow(written.config));
  const config = Object.keys(overrides).length > 0 ? source.place({ ...own, ...overrides }, at) : own;
  const settings = new Settings({ ...env, ...fieldsOf(written.env) }, title.replace(/^(?=\d)/, 'model_'), at, source);
  const transform = written.transform ? withVariablesEscaped(codeOf(written.transform, source)) : undefined;
  const pace = paceForDelay(written.delay) ?? {};
  const adapter = (extra: Fields): ImportedModel => ({ model: pace, adapter: { ...extra, transform } });
  const ownConfig = (): Fields | undefined => {
    const moved = (text: string): string =>
      isFileReference(text) ? `file://${source.fromSpec(source.locate(text))}` : text;
    const basePath = source.fromSpec(source.folder);
    const all = { ...mapTexts(settings.clean(config), moved), ...(basePath !== './' && { basePath }) };
    return Object.keys(all).length > 0 ? all : undefined;
  };
  if (id === 'echo') return adapter({});
  if (id.startsWith('exec:')) return adapter({ exec: commandIn(id, settings, source), config: ownConfig() });
  if (isAddress(id)) {
    const http = httpRequestOf(id, config, settings, source);
    const app = isChat ? undefined : asApp(http);
    return app ? { model: { ...app, ...pace }, transform } : adapter({ http });
  }
  if (isCode(id) && /^(file:|python:|[^:]+(:\w+)?$)/.test(id))
    return adapter({ script: source.codeFile(id.replace(/^python:/, '')), config: ownConfig() });
  const isJson = [config.response_format, config.output_format].some(
    (format) => fieldsOf(source.follow(format)).type === 'json_schema',
  );
  return { model: { ...hostedModel(settings.clean(id, 'id'), config, settings, source), ...pace }, transform, isJson };
}
