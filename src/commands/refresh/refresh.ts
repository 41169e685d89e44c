import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { calcPrice, type Provider as PriceList } from '@pydantic/genai-prices';
import { bundledFolder, FORMAT, type Parts, readTable, today } from '../../models/catalog/catalog.ts';
import { modelsFrom, pricesFrom, type SOURCES } from '../../models/catalog/sources.ts';
import { messageOf, UsageError } from '../../system/errors.ts';
import { maskCredentials } from '../../system/redact.ts';
import { textAt } from './download.ts';

type Sources = typeof SOURCES;

async function read<T extends object>(
  sources: Sources,
  name: keyof Sources,
  convert: (table: unknown) => T,
): Promise<T> {
  try {
    const facts = convert(JSON.parse((await textAt(sources[name])).trim()));
    if (Object.keys(facts).length === 0) throw new Error('it lists no model');
    return facts;
  } catch (error) {
    const message = maskCredentials(`The ${name} could not be read from ${sources[name]}: ${messageOf(error)}`);
    throw new UsageError({ message, fix: `Nothing was changed. --${name} takes another address, or a file.` });
  }
}

/** Throws now, not in the middle of a paid run, where the table has a form that the price library cannot read. */
function usablePrices(table: unknown): PriceList[] {
  const lists = pricesFrom(table);
  for (const provider of lists) {
    new RegExp(provider.api_pattern);
    for (const model of provider.models)
      calcPrice({ input_tokens: 1, output_tokens: 1 }, model.id, { provider: { ...provider, models: [model] } });
  }
  return lists;
}

/** One model a line, so that a catalog kept in git has a diff that can be read. */
function linesOf({ models, prices }: Parts): Record<keyof Parts, string> {
  const traits = Object.keys(models)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${JSON.stringify(models[key])}`);
  const lists = prices.map(({ models: priced, ...provider }) => {
    const rows = priced.map((model) => JSON.stringify(model));
    return `${JSON.stringify(provider).slice(0, -1)},"models":[\n${rows.join(',\n')}]}`;
  });
  return { models: `{\n${traits.join(',\n')}}`, prices: `[\n${lists.join(',\n')}]` };
}

function write(parts: Parts, folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
    for (const [part, rows] of Object.entries(linesOf(parts))) {
      const path = join(folder, `${part}.json`);
      writeFileSync(`${path}.${process.pid}`, `{"format":${FORMAT},"date":"${today()}","rows":${rows}}\n`);
      renameSync(`${path}.${process.pid}`, path);
    }
  } catch (error) {
    const fix = 'Name another folder in HARNESSBENCH_CATALOG.';
    throw new UsageError({ message: `${folder} cannot be written to: ${messageOf(error)}`, fix });
  }
}

/** Makes the catalog anew from its sources. Nothing is written unless both could be read. */
export async function refreshCatalog(sources: Sources, folder: string): Promise<Parts> {
  for (const [part, source] of Object.entries(sources)) {
    if (resolve(source) !== resolve(folder, `${part}.json`)) continue;
    throw new UsageError({ message: `${source} would be overwritten`, fix: `Keep the source outside ${folder}.` });
  }
  const [prices, models] = await Promise.all([
    read(sources, 'prices', usablePrices),
    read(sources, 'models', modelsFrom),
  ]);
  // The source drops a model some time after it retires, while old specs still name it.
  const earlier = [bundledFolder(), folder].flatMap((place) => Object.entries(readTable(place, 'models')?.rows ?? {}));
  const retired = Object.fromEntries(earlier.filter(([, { retires }]) => retires));
  const parts = { models: { ...retired, ...models }, prices };
  write(parts, folder);
  return parts;
}
