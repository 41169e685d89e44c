import { maskCredentials } from './redact.ts';

/** A place in a user's file. Line and column count from 1; `source` is that line's text. */
export interface Position {
  file: string;
  line?: number;
  column?: number;
  source?: string;
}

export interface Problem {
  message: string;
  fix?: string;
  at?: Position;
}

/** Something that the user must change before the command can work. Exit 2. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
  readonly problems: Problem[];

  constructor(problems: Problem | Problem[]) {
    const list = [problems].flat();
    super(list.map(describeProblem).join('\n\n'));
    this.problems = list;
  }
}

/** A store that is full, damaged or closed to us. A run that it cuts short exits 3. */
export class StoreError extends UsageError {
  isMidRun = false;
}

/** A stored run that was changed after it was written. Exit 1. */
export class BrokenChainError extends Error {
  override readonly name = 'BrokenChainError';
}

/** Where a one-line spec value is wrong. The loader adds the file and line. */
export class ValueError extends Error {
  constructor(
    message: string,
    readonly fix?: string,
    /** The key at fault, or the text at fault, where it is narrower than the whole value. */
    readonly near?: string,
  ) {
    super(message);
  }
}

/**
 * A measurement that failed through no fault of the harness. It is never cached and never scored.
 * - `transient`: worth another try. `throttled`: the same, and the model should slow down.
 * - `request`: this call cannot succeed. `model`: no call to this model can (key, name, quota, server down).
 * - `offline`, `budget`: not sent. `waiting`: a person has yet to answer. `judge`: its reply stayed invalid.
 * - `spec`: the spec cannot be applied to this case.
 */
export type FailureKind =
  'transient' | 'throttled' | 'request' | 'model' | 'offline' | 'budget' | 'waiting' | 'judge' | 'spec';

export class CallError extends Error {
  override readonly name = 'CallError';

  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly retryAfterMs?: number,
    /** USD for the usage that the failed try reported, or null where it did work whose cost is unknown. */
    readonly cost?: number | null,
  ) {
    super(message);
  }
}

export function isWorthAnotherTry(error: unknown): boolean {
  return error instanceof CallError && (error.kind === 'transient' || error.kind === 'throttled');
}

export function changedSinceStart(path: string): CallError {
  return new CallError('request', `${path} has changed since the run began. Run the same command again.`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system's or SQLite's error, such as `ENOENT`. Empty where it has none. */
export function codeOf(error: unknown): string {
  return String((error as { code?: unknown } | undefined)?.code ?? '');
}

export function cannotRead(file: string, error: unknown): UsageError {
  return new UsageError({ at: { file }, message: `cannot read it: ${messageOf(error)}`, fix: 'Check the path.' });
}

const SHOWN_WIDTH = 120;

export function describeProblem({ message, fix, at }: Problem): string {
  const place = at ? `${[at.file, at.line, at.column].filter((part) => part !== undefined).join(':')}: ` : '';
  const lines = [place + message];
  if (at?.source !== undefined) {
    const column = (at.column ?? 1) - 1;
    const from = column < SHOWN_WIDTH ? 0 : column - SHOWN_WIDTH / 2;
    const gutter = `  ${at.line ?? ''} | `;
    // The name that gives a credential away may stand before the part that is shown.
    const start = Math.max(0, from - 4 * SHOWN_WIDTH);
    const masked = maskCredentials(at.source.slice(start, from + 4 * SHOWN_WIDTH));
    lines.push(gutter + masked.slice(from - start, from - start + SHOWN_WIDTH).replaceAll('\t', ' '));
    if (at.column) lines.push(`${'| '.padStart(gutter.length)}${' '.repeat(column - from)}^`);
  }
  if (fix) lines.push(`  ${fix}`);
  return lines.join('\n');
}
