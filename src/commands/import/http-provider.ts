// The `http` provider: an app at an address where a spec can say the same, and else a call of the adapter.
import { parseJson } from '../../language/json.ts';
import { ValueError } from '../../system/errors.ts';
import { mapTexts } from '../../system/redact.ts';
import { codeOf } from './assertions.ts';
import { isTemplate, render } from './render.ts';
import type { Settings } from './settings.ts';
import { type Fields, fieldsOf, type PromptfooConfig } from './source.ts';
import type { Test } from './tests.ts';

const KEYS = [
  'url',
  'method',
  'headers',
  'body',
  'queryParams',
  'transformResponse',
  'responseParser',
  'maxRetries',
  'timeout',
];
const PLACEHOLDER = /\{\{\s*([\w.]+)\s*(\|\s*dump\s*)?\}\}/g;
const PROMPT = /\{\{\s*prompt\s*\}\}/g;

export function httpRequestOf(id: string, config: Fields, settings: Settings, source: PromptfooConfig): Fields {
  source.loseOthers(config, KEYS, 'an `http` provider');
  const { url = id, method, headers, body, queryParams } = config;
  if (config.request)
    throw new ValueError('A raw HTTP `request` cannot be carried over.', 'Give `url`, `headers` and `body`.');
  const reading = config.transformResponse ?? config.responseParser;
  const request = settings.clean({ url, method, headers, queryParams, body: source.followAll(body) });
  return { ...request, transformResponse: reading ? withVariablesEscaped(codeOf(reading, source)) : undefined };
}

/** Under `models`, a spec would read JavaScript's ${name} as a variable of the environment. */
export const withVariablesEscaped = (code: string): string => code.replace(/\$\{(\w+)\}/g, '${ $1 }');

/** The model for a POST of JSON whose only variable is the prompt, and whose answer is a field of the response. */
export function asApp({ url, method, headers, body, queryParams, transformResponse }: Fields): Fields | undefined {
  const structure = typeof body === 'string' ? parseJson(body) : body;
  const type = Object.entries(fieldsOf(headers)).find(([name]) => /^content-type$/i.test(name))?.[1];
  const path = /^json((?:\??\.(?!length\b)\w+|\[\d+\])+)$/.exec(String(transformResponse).trim())?.[1];
  const texts: string[] = [];
  mapTexts([url, headers, structure], (text) => String(texts.push(text)));
  const isPlain =
    String(method).toUpperCase() === 'POST' &&
    !queryParams &&
    /json/.test(String(type ?? (typeof body === 'string' ? '' : 'json'))) &&
    !/\{\{/.test(`${url}${Object.values(fieldsOf(headers))}`) &&
    texts.some((text) => text.search(PROMPT) >= 0) &&
    !texts.some((text) => isTemplate(text.replace(PROMPT, '')));
  if (!isPlain || !path || !/^(https?:|\$\{)/.test(String(url))) return undefined;
  const text = `response${path.replaceAll('?', '')}`;
  return { id: url, headers, body: mapTexts(structure, (part) => part.replace(PROMPT, '{{input}}')), text, data: text };
}

/** The adapter fills in plain variables. Any other text is filled in now, into a column for each case. */
export function withTextsFilled(
  request: Fields,
  tests: Test[],
  promptOf: (test: Test) => string,
  nextColumn: () => string,
): Fields {
  const { transformResponse, ...sent } = request;
  const filled = mapTexts(sent, (text, name) => {
    if (!isTemplate(text.replace(PLACEHOLDER, ''))) return text;
    if (/\$\{\w/.test(text))
      throw new ValueError('This request mixes `env` or a credential with Nunjucks tags or filters.');
    const column = nextColumn();
    for (const test of tests) {
      const vars = /\bprompt\b/.test(text) ? { ...test.vars, prompt: promptOf(test) } : test.vars;
      const plain = render(text, vars);
      const isBroken = name === 'body' && /^\s*[[{]/.test(plain) && parseJson(plain) === undefined;
      test.fields[column] = isBroken
        ? render(
            text,
            mapTexts(vars, (value) => JSON.stringify(value).slice(1, -1)),
          )
        : plain;
    }
    return `{{${column}}}`;
  });
  return { ...filled, transformResponse };
}
