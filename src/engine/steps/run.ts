import { findJson } from '../../find-json.ts';
import { parseJson } from '../../json.ts';
import type { RunStep, StepResult } from '../../spec/plan.ts';
import type { Activity } from '../activity.ts';

export async function runCommand(step: RunStep, activity: Activity): Promise<StepResult> {
  const request = {
    argv: activity.read(step.argv),
    files: activity.read(step.files),
    stdin: activity.read(step.stdin),
  };
  const { exit, stdout, stderr, files } = (await activity.call('command', step.confinement, request)).result;
  // A script often logs first and prints its result last.
  const json = parseJson(stdout) ?? parseJson(stdout.trimEnd().split('\n').at(-1) ?? '') ?? findJson(stdout);
  return { text: stdout, skipped: false, exit, pass: exit === 0, stderr, json, files };
}
