import { type Static, Type } from '@sinclair/typebox';
import { confinement } from './confinement.ts';
import { any, argv, count, either, flag, jsonSchema, mapOf, object, optional, text, texts } from './parts.ts';

export const Tool = object('Tool', {
  search: optional(any, 'Searches this data: a `file://`, a path, a list of records or a text.'),
  js: optional(text, 'Calls this module’s default export with the arguments.'),
  run: optional(argv, 'Runs this argument list, with the arguments as JSON on stdin.'),
  mcp: optional(either(argv, text), 'Offers the tools of this MCP server: an argument list, or a URL.'),
  description: optional(text, 'What the model is told about the tool.'),
  parameters: optional(jsonSchema, 'For `js` and `run`: JSON Schema of the arguments.'),
  limit: optional(count, 'For `search`: most results a call.'),
  only: optional(texts, 'For `mcp`: the server’s tools to offer. Default: all.'),
  headers: optional(mapOf(text), 'For `mcp` at a URL: HTTP headers.'),
  version: optional(
    either(text, Type.Number()),
    'For `mcp` at a URL: a label for its code and data. Without it, each run asks the server again. For any other code: a label for the services that it calls.',
  ),
  shared: optional(flag, 'For `js` and `mcp`: one instance serves all trials. Only for a tool that remembers nothing.'),
  final: optional(text, 'For `mcp`: the server’s tool that gives `state` at the end. No model is offered it.'),
  files: optional(mapOf(any), 'For `run`: files that the command finds in its folder.'),
  ...confinement,
});

export type ToolSpec = Static<typeof Tool>;
