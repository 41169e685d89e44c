import { writeFileSync } from 'node:fs';
import { Summary } from '../src/analysis/summary.ts';

export function writeSummarySchema(): void {
  const schema = { $schema: 'http://json-schema.org/draft-07/schema#', title: 'Summary of a run', ...Summary };
  writeFileSync('schemas/summary.schema.json', `${JSON.stringify(schema, null, 1)}\n`);
}
