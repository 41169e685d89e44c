import { withVersion } from '../fingerprint/changes.ts';
import { CONFINEMENT_KEYS } from '../sandbox/resolve.ts';
import type { Surroundings } from '../shape/surroundings.ts';
import type { ToolSpec } from '../shape/tool.ts';
import { ValueError } from '../system/errors.ts';
import { commandTool } from './command.ts';
import { mcpTool } from './mcp.ts';
import { moduleTool } from './module.ts';
import { searchTool } from './search.ts';
import type { Tool } from './types.ts';

const KINDS = {
  search: { resolve: searchTool, keys: ['description', 'limit'] },
  js: { resolve: moduleTool, keys: ['description', 'parameters', 'timeout', 'sources', 'version', 'shared'] },
  run: { resolve: commandTool, keys: ['description', 'parameters', 'files', 'version', ...CONFINEMENT_KEYS] },
  mcp: {
    resolve: mcpTool,
    keys: ['description', 'only', 'headers', 'version', 'shared', 'final', ...CONFINEMENT_KEYS],
  },
};

export function resolveTool(name: string, spec: ToolSpec, around: Surroundings): Tool {
  const given = Object.keys(spec).filter((key) => !key.startsWith('x-') && spec[key as keyof ToolSpec] !== undefined);
  const [kind, second] = given.filter((key): key is keyof typeof KINDS => Object.hasOwn(KINDS, key));
  if (!kind || second) {
    throw new ValueError(
      `The tool \`${name}\` needs exactly one of ${Object.keys(KINDS).join(', ')}.`,
      undefined,
      second,
    );
  }
  const { resolve, keys } = KINDS[kind];
  const stray = given.find((key) => key !== kind && !keys.includes(key));
  if (stray) {
    throw new ValueError(`\`${stray}\` means nothing for a \`${kind}\` tool.`, `It takes: ${keys.join(', ')}.`, stray);
  }
  const tool = resolve(name, spec, around);
  return { ...tool, identity: withVersion(tool.identity, spec) };
}
