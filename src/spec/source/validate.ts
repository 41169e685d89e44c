import type { ErrorObject, ValidateFunction } from 'ajv';
import { isRecord } from '../../language/json.ts';
import { quoted } from '../../language/values.ts';
import { DURATION, DURATION_FIX } from '../../text/duration.ts';
import { suggest } from '../../text/suggest.ts';
import type { Problems } from './problems.ts';
import type { Site } from './site.ts';

const TYPE_WORDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
};

const BOUND_WORDS = { minimum: 'at least', maximum: 'at most', exclusiveMinimum: 'above' };

type Explanation = [message: string, fix?: string];

function wrongType(name: string, value: unknown, schema: Record<string, unknown>): Explanation {
  // Where text is allowed only as a template, it is not what the writer should be steered to.
  const types = [schema.type as string | string[]]
    .flat()
    .filter((type) => type !== 'string' || schema.pattern !== '\\{\\{');
  const message = `${name} must be ${types.map((type) => TYPE_WORDS[type]).join(' or ')}`;
  if (value === null)
    return [`${message}, but is empty`, 'Give it a value, or remove it. `null` removes only what a harness inherits.'];
  if (typeof value === 'string' && value.includes('${'))
    return [message, '${NAME} works under `models` and `tools` only; elsewhere use --set.'];
  const given = Array.isArray(value) ? 'a list' : isRecord(value) ? 'a map' : quoted(value);
  if (types.includes('string') && typeof value !== 'object') return [`${message}, not ${given}`, 'Put it in quotes.'];
  return [`${message}, not ${given}`, types.includes('array') ? 'Write a list, such as [a, b].' : undefined];
}

/** The checks' `not-` forms if one of those was meant, and else the plain forms. Both would be too many to read. */
function choicesLike(value: unknown, allowed: string[]): string[] {
  const isNegated = /^not/i.test(String(value));
  const alike = allowed.filter((choice) => String(choice).startsWith('not-') === isNegated);
  return alike.length > 0 ? alike : allowed;
}

function explain({ keyword, params, parentSchema = {} }: ErrorObject, name: string, value: unknown): Explanation {
  if (String(parentSchema.pattern).startsWith(DURATION.source))
    return [`${name} must be a duration, not ${quoted(value)}`, DURATION_FIX];
  switch (keyword) {
    case 'enum':
      return [`${name} cannot be ${quoted(value)}`, suggest(String(value), choicesLike(value, params.allowedValues))];
    case 'minimum':
    case 'maximum':
    case 'exclusiveMinimum':
      return [`${name} must be ${BOUND_WORDS[keyword]} ${params.limit}`];
    case 'minItems':
    case 'minProperties':
      return [params.limit === 1 ? `${name} is empty` : `${name} needs ${params.limit} entries`];
    case 'maxItems':
      return [`${name} takes ${params.limit} entries`];
    case 'uniqueItems':
      return [`${name} has the same entry twice`];
    default:
      return wrongType(name, value, parentSchema);
  }
}

/** The value that a JSON Pointer leads to, with what a message calls it. The root has no key. */
function locate(root: Site, pointer: string): { site: Site; parent: Site; key?: string; name: string } {
  const path = pointer
    .split('/')
    .slice(1)
    .map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'));
  const key = path.pop();
  if (key === undefined) return { site: root, parent: root, name: 'this file' };
  const parent = path.reduce((site, part) => site.at(part), root);
  const name = Array.isArray(parent.value) ? `this entry of \`${path.at(-1)}\`` : `\`${key}\``;
  return { site: parent.at(key), parent, key, name };
}

/** Notes each way in which the value misses its schema, and removes the bad parts so that the rest can be checked. */
export function validate(root: Site, validator: ValidateFunction, problems: Problems): void {
  if (validator(root.value)) return;
  const removals: [unknown, string][] = [];
  const misspelt = new Set<string>();
  // Missing keys come last, since a misspelt one may explain them.
  const errors = (validator.errors ?? []).toSorted(
    (a, b) => Number(a.keyword === 'required') - Number(b.keyword === 'required'),
  );

  for (const error of errors) {
    const { site, parent, key, name } = locate(root, error.instancePath);
    if (error.keyword === 'additionalProperties') {
      const unknown = error.params.additionalProperty as string;
      const fix = suggest(unknown, Object.keys(error.parentSchema?.properties ?? {}));
      problems.add(
        site.at(unknown).keyPosition(),
        `\`${unknown}\` is not a key of a ${error.parentSchema?.title.toLowerCase()}`,
        fix,
      );
      misspelt.add(error.instancePath + fix);
      removals.push([site.value, unknown]);
    } else if (error.keyword === 'required') {
      const missing = error.params.missingProperty as string;
      const isExplained =
        problems.damaged.has(site.value as object) || misspelt.has(`${error.instancePath}Did you mean \`${missing}\`?`);
      if (!isExplained)
        problems.add(
          site.keyPosition(),
          `${name} needs \`${missing}\``,
          error.parentSchema?.properties[missing].description,
        );
    } else if (error.propertyName !== undefined) {
      const fix = String(error.schema).includes('-]')
        ? 'Use letters, digits, _ and -.'
        : 'Use letters, digits and _, and start with a letter.';
      problems.add(site.at(error.propertyName).keyPosition(), `\`${error.propertyName}\` cannot be a name here`, fix);
    } else if (error.keyword !== 'propertyNames') {
      problems.add(site.position(), ...explain(error, name, site.value));
      if (key !== undefined) removals.push([parent.value, key]);
    }
  }
  for (const [parent, key] of removals) {
    delete (parent as Record<string, unknown>)[key];
    problems.damaged.add(parent as object);
  }
}
