import type { Server } from './server.ts';
import type { ToolName } from './tools.ts';
import type { Measurement } from './workspace.ts';

export interface Settings {
  server: Server;
  tools: ToolName[];
  tries: number;
  /** A scenario's size, shrunk or grown by `--cases`. */
  scaled(size: number): number;
}

export type Goal = { what: string; value: number; unit: string } & ({ least: number } | { most: number });

export interface Result {
  measurements: Record<string, Measurement>;
  goals: Goal[];
}

export interface Scenario {
  about: string;
  run(settings: Settings): Promise<Result>;
}

export function isMet(goal: Goal): boolean {
  return 'least' in goal ? goal.value >= goal.least : goal.value <= goal.most;
}
