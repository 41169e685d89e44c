import type { Files } from '../json.ts';

/** How a command is run, resolved at load time. */
export interface Confinement {
  /** Everything but the request that decides a result, code included. No secret value and no absolute path. */
  identity: string;
  sandboxed: boolean;
  /** Absolute folders that the sandbox sees read-only. */
  mounts: string[];
  env: Record<string, string>;
  /** Values that must appear in no store, report or message. */
  secrets: string[];
  timeoutMs: number;
}

export interface CommandRequest {
  argv: string[];
  files: Files;
  stdin: string;
}

export interface CommandResult {
  exit: number;
  stdout: string;
  stderr: string;
  /** The text files in the command's folder when it ended. */
  files: Files;
  /** The limit that ended it. */
  killed?: 'timeout' | 'output';
}
