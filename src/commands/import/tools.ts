// A provider's `tools` as its API takes them. promptfoo accepts each API's own form, and OpenAI's for all of them.
import { isRecord } from '../../language/json.ts';
import { ValueError } from '../../system/errors.ts';
import { type Fields, fieldsOf, listOf } from './source.ts';

export type Api = 'chat' | 'responses' | 'anthropic' | 'google' | 'ollama';

export const TOOL_FIELDS = /^(tools|tool_choice|parallel_tool_calls|tool_?[cC]onfig)$/;

const NO_PARAMETERS = { type: 'object', properties: {} };

/** From the function in OpenAI's form. */
const DECLARE: Partial<Record<Api, (declared: Fields) => Fields>> = {
  responses: (declared) => ({ type: 'function', ...declared }),
  anthropic: ({ name, description, parameters = NO_PARAMETERS }) => ({ name, description, input_schema: parameters }),
  google: ({ name, description, parameters }) => ({ name, description, parametersJsonSchema: parameters }),
};

export function apiOf(id: string): Api | undefined {
  if (id.startsWith('openai-responses:')) return 'responses';
  if (/^(openai|openrouter|azure|deepseek):/.test(id)) return 'chat';
  if (/^(anthropic:|vertex:claude)/.test(id)) return 'anthropic';
  if (/^(google:|vertex:gemini)/.test(id)) return 'google';
  return id.startsWith('ollama:') ? 'ollama' : undefined;
}

function toolsFor(api: Api, given: unknown): unknown[] {
  const tools = listOf(given).flat();
  const declare = DECLARE[api];
  if (!tools.every((tool) => isRecord(tool) && (declare || tool.function)))
    throw new ValueError('Its `tools` are not a list of functions.', 'Write them as JSON or YAML, in OpenAI’s form.');
  if (!declare) return tools;
  const own = tools.filter((tool) => !fieldsOf(tool).function);
  const declared = tools
    .filter((tool) => !own.includes(tool))
    .map((tool) => declare(fieldsOf(fieldsOf(tool).function)));
  return [...(api === 'google' && declared.length > 0 ? [{ functionDeclarations: declared }] : declared), ...own];
}

function choiceFor(api: Api, choice: unknown): Fields {
  const { name } = fieldsOf(fieldsOf(choice).function);
  if (typeof choice !== 'string' && !name) return { tool_choice: choice };
  const mode = choice === 'required' || name ? 'any' : String(choice);
  if (api === 'anthropic') return { tool_choice: name ? { type: 'tool', name } : { type: mode } };
  if (api !== 'google') return { tool_choice: api === 'responses' && name ? { type: 'function', name } : choice };
  return { toolConfig: { functionCallingConfig: { mode: mode.toUpperCase(), allowedFunctionNames: name && [name] } } };
}

/** The request's fields for one of the `TOOL_FIELDS`. Nothing where the API has no such setting. */
export function toolFields(api: Api, key: string, value: unknown): Fields | undefined {
  if (key === 'tools') return { tools: toolsFor(api, value) };
  if (key === 'tool_choice') return api === 'ollama' ? undefined : choiceFor(api, value);
  if (key === 'parallel_tool_calls') return api === 'chat' || api === 'responses' ? { [key]: value } : undefined;
  return api === 'google' ? { toolConfig: value } : undefined;
}

/** A JSON Schema for `tool_calls`: one call or more, each to one of the tools and with arguments that fit it. */
export function schemaOfCalls(tools: unknown): Fields | undefined {
  const declared = listOf(tools)
    .flat()
    .map((tool) => fieldsOf(fieldsOf(tool).function ?? tool))
    .filter(({ name }) => typeof name === 'string');
  if (declared.length === 0) return undefined;
  const rules = declared.map(({ name, parameters, input_schema }) => {
    const { $schema: _, ...schema } = fieldsOf(parameters ?? input_schema ?? { type: 'object', maxProperties: 0 });
    // With an id of its own, a schema's `#/…` still leads into it.
    const own = JSON.stringify(schema).includes('"$ref"') ? { $id: name, ...schema } : schema;
    // biome-ignore lint/suspicious/noThenProperty: JSON Schema's keyword
    return { if: { properties: { name: { const: name } } }, then: { properties: { arguments: own } } };
  });
  const name = { enum: declared.map((tool) => tool.name) };
  return { type: 'array', minItems: 1, items: { properties: { name }, allOf: rules } };
}
