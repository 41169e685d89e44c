// GitHub Actions reads commands from a job's log, one a line.

import { randomUUID } from 'node:crypto';
import { relative } from 'node:path';
import { oneLine } from '../../report/plain-text.ts';
import { withSlashes } from '../../system/paths.ts';
import { explain } from './describe.ts';
import type { CheckReport, HarnessCheck } from './report.ts';
import { fails, needsAttention } from './report.ts';

const asMessage = (text: string): string => oneLine(text).replaceAll('%', '%25');
const asProperty = (text: string): string => asMessage(text).replaceAll(':', '%3A').replaceAll(',', '%2C');

/** Text that the runner will not search for commands, whoever wrote it. */
export function inert(text: string): string {
  const token = randomUUID();
  return `::stop-commands::${token}\n${text}::${token}::\n`;
}

/** Paths are given relative to `workspace`, the root of the checkout. */
export function annotationsOf(report: CheckReport, isStrict: boolean, workspace: string): string[] {
  const annotation = (level: string, title: string, message: string, at: HarnessCheck['at']): string => {
    const file = withSlashes(relative(workspace, at?.file ?? report.spec));
    return `::${level} file=${asProperty(file)},line=${at?.line ?? 1},title=${asProperty(title)}::${asMessage(message)}\n`;
  };
  const prefix = report.simulated ? 'Simulated: ' : '';
  return [
    ...report.harnesses.filter(needsAttention).map((harness) => {
      const level = fails(harness.verdict, report.simulated, isStrict) ? 'error' : 'warning';
      return annotation(level, `${prefix}${harness.id}: ${harness.verdict}`, explain(harness, report), harness.at);
    }),
    ...report.findings.map(({ code, message }) => annotation('warning', prefix + code, message, undefined)),
  ];
}
