// `{{env.NAME}}` in a prompt or a test. A spec's templates cannot read the environment, so the values are copied.
import { asText } from '../../language/json.ts';
import { isCredentialVariable, looksLikeKey, secretsIn } from '../../system/credentials.ts';
import type { Environment } from '../../system/environment.ts';
import { ValueError } from '../../system/errors.ts';
import type { Fields, PromptfooConfig } from './source.ts';

/** Whether a value in the config's `env` is empty, or only names a variable. */
export const defersToEnvironment = (written: string): boolean => /^(\{\{|\$|$)/.test(written);

export class TemplateEnv {
  /** What has been read, as the spec's `vars`. */
  readonly values: Record<string, string> = {};
  private readonly secrets: string[];

  constructor(
    /** The config's own `env`. */
    private readonly own: Fields,
    private readonly outer: Environment,
    private readonly source: PromptfooConfig,
  ) {
    this.secrets = [...secretsIn(outer), ...source.secrets].filter((secret) => secret.length >= 8);
  }

  /** Throws a ValueError for a credential. */
  read(name: string): string | undefined {
    const written = Object.hasOwn(this.own, name) ? asText(this.own[name]) : '';
    const outer = Object.hasOwn(this.outer, name) ? this.outer[name] : undefined;
    const value = defersToEnvironment(written) ? outer : written;
    if (Object.hasOwn(this.values, name)) return value;
    const holdsKey = (text: string): boolean =>
      looksLikeKey(text) || secretsIn({ [name]: text }).length > 0 || this.secrets.some((key) => text.includes(key));
    if (isCredentialVariable(name) || (value && holdsKey(value)))
      throw new ValueError(`\`env.${name}\` is a credential, so it is not copied into a prompt or a test.`);
    this.values[name] = value ?? '';
    this.source.noteOnce(
      this.source.at(this.own, name),
      value === undefined
        ? `\`env.${name}\` is not set, so it is empty, as in promptfoo. To fill it in, set it and import again.`
        : `\`env.${name}\` is copied with the value that it has now.`,
    );
    return value;
  }
}
