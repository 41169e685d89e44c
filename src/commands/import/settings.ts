// A provider's settings as a spec writes them: variables as ${NAME}, and no credential in them.
import { isRecord } from '../../language/json.ts';
import {
  isCredentialField,
  isCredentialVariable,
  isOrdinaryWord,
  looksLikeKey,
  withoutScheme,
} from '../../system/credentials.ts';
import type { Position } from '../../system/errors.ts';
import { mapTexts, SHORTEST_SECRET } from '../../system/redact.ts';
import type { Fields, PromptfooConfig } from './source.ts';

const ENV =
  /\{\{\s*env(?:\.(\w+)|\[["'](\w+)["']\])\s*(?:(?:\|\s*default\s*\(|or\s)\s*["']?([^"')}]*?)["']?\s*(?:,\s*true\s*)?\)?\s*)?\}\}/g;
/** Such as `"token": "…"` or `key=…`, in a body that is written as text, an address or a command. */
const NAMED_VALUE =
  /(?<![\w-]|\$\{)([\w-]*(?:api[-_]?key|access[-_]?key|secret|passw(?:or)?d|token)|-*(?:key|auth|authorization|sig))("?\s*[:=]\s*"?(?:Bearer |Basic )?|(?<=--[\w-]+) )([^\s"'&,{}$]{8,})/gi;
const CREDENTIAL_NAME =
  /api[-_]?key|secret|passw|credential|token$|^-*(key|auth|authorization|cookie|sig|code)$|access[-_]?key/i;
const DATA_KEY = /(^|answer|cache|file|object|s3|issue|primary|idempotency)[-_]?key$/i;

/** Whether a value is a credential, under a name such as `openai_key`. Under `sort_key` or `answer_key` it is usually data. */
export function isNamedCredential(name: string, value: string): boolean {
  if (!isCredentialVariable(name) || /^\$|\{\{/.test(value)) return false;
  const isOpaque = /^(?=.*\d)(?=.*[A-Za-z])[\w.+/=-]{16,}$/.test(value.trim());
  return looksLikeKey(value) || (isOpaque && isCredentialField(name) && !DATA_KEY.test(name));
}

export class Settings {
  constructor(
    /** The `env` of the config and of the provider. */
    readonly env: Fields,
    /** What the variables that replace credentials are named after. */
    private readonly owner: string,
    private readonly at: Position,
    private readonly source: PromptfooConfig,
  ) {}

  /** Notes that the user must put a credential in `variable`, and keeps it out of everything that is written. */
  withhold(secret: string, variable: string): string {
    if (secret.length >= SHORTEST_SECRET && !isOrdinaryWord(secret)) this.source.secrets.add(secret);
    this.source.note('changed', this.at, `A credential is not copied. Set ${variable} in the environment or in .env.`);
    return `\${${variable}}`;
  }

  /** For a short key to a local server, which is usually made up. A proxy such as LiteLLM does check it. */
  noteUnsentKey(): void {
    const fix = 'If the server checks it, name a variable that holds it in the model’s `api_key_env`.';
    this.source.note('changed', this.at, `This \`apiKey\` is not copied. ${fix}`);
  }

  variableFor(name: string): string {
    const variable = `${this.owner}_${name}`
      .replace(/([a-z])([A-Z])/g, '$1_$2')
      .replace(/[\W_]+/g, '_')
      .toUpperCase();
    return isCredentialVariable(variable) ? variable : `${variable}_KEY`;
  }

  private withVariables(text: string): string {
    return text.replace(ENV, (_, dotted?: string, quoted?: string, fallback?: string) => {
      const name = (dotted ?? quoted) as string;
      const usual = this.env[name] == null ? fallback : String(this.env[name]);
      if (usual === undefined || usual.includes('{{') || usual.startsWith('$')) return `\${${name}}`;
      if (usual && (isCredentialVariable(name) || looksLikeKey(usual))) return this.withhold(usual, name);
      return `\${${name}:-${usual}}`;
    });
  }

  private text(written: string, name: string, isHeader: boolean): string {
    const text = this.withVariables(written);
    const isLiteral = !/\$\{|\{\{/.test(text) && text !== '';
    const secret = withoutScheme(text);
    const isKey = !text.includes('/') && !/model|^id$/i.test(name) && /^[\w.-]+$/.test(secret) && looksLikeKey(secret);
    if (
      isLiteral &&
      (isKey || isNamedCredential(name, secret) || (isHeader ? isCredentialField(name) : CREDENTIAL_NAME.test(name)))
    )
      return text.slice(0, text.length - secret.length) + this.withhold(secret, this.variableFor(name));
    return text
      .replace(/(?<=:\/\/[^\s/:@]*:)[^\s/@${]+(?=@)/, (password) =>
        this.withhold(password, this.variableFor('password')),
      )
      .replace(
        NAMED_VALUE,
        (_, key: string, between: string, value: string) => key + between + this.withhold(value, this.variableFor(key)),
      )
      .replace(/(?<=^https?:\/\/\S+\/)[\w-]{24,}(?=[/?]|$)/g, (part) =>
        looksLikeKey(part) ? this.withhold(part, this.variableFor('path')) : part,
      );
  }

  /** `name` is the key that the value stands under. */
  clean<T>(value: T, name = ''): T {
    if (!isRecord(value)) return mapTexts(value, (text, key) => this.text(text, key, false), name);
    const isHeaders = /headers$|^queryParams$/i.test(name);
    const entries = Object.entries(value).map(([key, inner]) => [
      key,
      isHeaders && typeof inner !== 'object' ? this.text(String(inner), key, true) : this.clean(inner, key),
    ]);
    return Object.fromEntries(entries) as T;
  }
}
