// Each API constrains a reply to a part of JSON Schema. The caller validates against the whole, so what is sent may be looser.
import { isRecord, type JsonSchema } from '../../json.ts';
import type { Message } from '../types.ts';

const SCHEMA_MAPS = ['properties', 'patternProperties', '$defs', 'definitions'];
const SCHEMA_PLACES = ['items', 'prefixItems', 'additionalProperties', 'anyOf', 'oneOf', 'allOf'];

/** A copy with `change` applied to each subschema, innermost first. */
function mapSchema(schema: JsonSchema, change: (node: JsonSchema) => JsonSchema): JsonSchema {
  const visit = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(visit);
    return isRecord(value) ? mapSchema(value, change) : value;
  };
  const entries = Object.entries(schema).map(([key, value]) => {
    if (!SCHEMA_MAPS.includes(key) || !isRecord(value))
      return [key, SCHEMA_PLACES.includes(key) ? visit(value) : value];
    return [key, Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, visit(inner)]))];
  });
  return change(Object.fromEntries(entries));
}

const isObjectSchema = (node: JsonSchema): boolean => [node.type].flat().includes('object') || 'properties' in node;

/** Whether forbidding further properties leaves the model every answer that the schema asks for. */
function canClose(node: JsonSchema): boolean {
  const { properties, additionalProperties, required = [] } = node;
  if (additionalProperties === false) return !node.patternProperties;
  if (!isRecord(properties) || additionalProperties !== undefined || node.patternProperties) return false;
  return Object.keys(properties).length > 0 && (required as string[]).every((name) => name in properties);
}

const isTyped = (node: JsonSchema): boolean => ['type', '$ref', 'anyOf'].some((key) => key in node);

const OPENAI_KEYWORDS = new Set(
  `type title description properties required additionalProperties items enum const anyOf $ref $defs definitions $schema
   pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems`.split(/\s+/),
);

/** OpenAI's `json_schema` format: strict where the schema allows it, and else as it is, which only guides the model. */
export function openAiFormat(schema: JsonSchema): { name: string; schema: JsonSchema; strict: boolean } {
  let strict = schema.type === 'object' && !schema.anyOf;
  const closed = mapSchema(schema, (node) => {
    strict &&= isTyped(node) && Object.keys(node).every((key) => OPENAI_KEYWORDS.has(key));
    strict &&= (node.type !== 'array' || isRecord(node.items)) && (!node.$ref || Object.keys(node).length === 1);
    if (!isObjectSchema(node)) return node;
    const required = (node.required ?? []) as string[];
    strict &&= canClose(node) && Object.keys(node.properties ?? {}).every((name) => required.includes(name));
    return { ...node, additionalProperties: false };
  });
  return { name: 'reply', schema: strict ? closed : schema, strict };
}

/** For a schema that the API cannot take: the system prompt states it instead. */
export function withSchemaInPrompt(messages: Message[], schema: JsonSchema): Message[] {
  const demand = `Reply with JSON alone, valid under this JSON Schema:\n${JSON.stringify(schema)}`;
  const [first, ...rest] = messages;
  if (first?.role === 'system') return [{ role: 'system', content: `${first.content}\n\n${demand}` }, ...rest];
  return [{ role: 'system', content: demand }, ...messages];
}
