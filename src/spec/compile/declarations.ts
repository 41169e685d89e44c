import { basename, dirname } from 'node:path';
import type { ModelSpec } from '../../shape/model.ts';
import type { ToolSpec } from '../../shape/tool.ts';
import { resolveTool } from '../../tools/resolve.ts';
import { separateAccounts } from './accounts.ts';
import type { Compilation } from './context.ts';
import { meterAgents } from './meter.ts';
import { resolveModel } from './model.ts';

/** Fills the compilation's `models` and `tools`. `written` is the spec before `${NAME}` is filled in. */
export function resolveDeclarations(compilation: Compilation, written: Record<string, unknown>): void {
  const { spec, problems, files, models, tools, unconfined } = compilation;
  for (const [name, site] of spec.at('models').entries<string | ModelSpec>()) {
    const [settings, id] = typeof site.value === 'string' ? [{ id: site.value }, site] : [site.value, site.at('id')];
    if (String(settings.id).includes('${')) continue;
    const model = problems.attempt(site, () => resolveModel(name, settings, files.around(id.origin.file.folder)));
    if (model) models.set(name, model);
  }
  for (const [name, site] of spec.at('tools').entries<ToolSpec>()) {
    // `js: file://tool.mjs` has been read as text, but it is the module's place that counts.
    const module = site.value?.js ? site.at('js').origin.loaded?.path : undefined;
    const folder = module ? dirname(module) : (site.entries()[0]?.[1] ?? site).origin.file.folder;
    const settings = module ? { ...site.value, js: basename(module) } : site.value;
    const tool = problems.attempt(site, () => resolveTool(name, settings, files.around(folder)));
    if (tool) tools.set(name, tool);
    if (tool?.unconfined) unconfined.add(`the tool \`${name}\``);
  }
  meterAgents(compilation);
  separateAccounts(models, written.models);
  separateAccounts(tools, written.tools);
}
