import type { Fingerprint } from '../fingerprint/fingerprints.ts';
import type { Files } from '../language/json.ts';
import type { WorkspaceFolders } from './workspace/folders.ts';
import type { Workspace, WorkspaceResult } from './workspace/types.ts';

/** How a command is run, resolved at load time. */
export interface Confinement {
  /** Everything but the request that decides a result, code included. No secret value and no absolute path. */
  identity: string;
  /** Of the user's code, where it runs outside the sandbox. */
  fingerprint?: Fingerprint;
  sandboxed: boolean;
  /** Absolute folders that the sandbox sees read-only. */
  mounts: string[];
  env: Record<string, string>;
  /** Values that must appear in no store, report or message. */
  secrets: string[];
  timeoutMs: number;
  limits: Limits;
  /** Credentials that `env` names and that are not set. The command can be replayed, but not run. */
  missing: string[];
  /** Absolute folder of the file that declares the command. */
  folder: string;
  /** Our own PATH, on which its program is looked up. */
  searchPath: string;
  /** Digests of the project's files that the command can read, by absolute path. */
  code: Record<string, string>;
  /** The words of the argument list that stand for the project's files or folders, with their absolute paths. */
  named: Record<string, string>;
  /** For a step or a check, the folders that it can be given as a workspace. */
  workspaces?: WorkspaceFolders;
}

/** For all the processes of a sandboxed command together. */
export interface Limits {
  memoryMb: number;
  processes: number;
}

/** `output` is all that a command writes, to its pipes or to disk. */
export type Limit = 'timeout' | 'output' | 'memory' | 'process';

export interface CommandRequest {
  argv: string[];
  files: Files;
  stdin: string;
  /** Present for a check. Its `files` and its inline script are the user's, so an error in them is no model's fault. */
  scorer?: { files: string[]; isGivenFiles: boolean; hasModelsScript?: true };
  /** What its folder starts as, before `files` are added. */
  workspace?: Workspace;
  /** For a check in a workspace, since nothing reads what that leaves. */
  discardsChanges?: true;
}

export interface CommandResult {
  exit: number;
  stdout: string;
  stderr: string;
  /** The text files in the command's folder when it ended. Empty in a workspace. */
  files: Files;
  workspace?: WorkspaceResult;
  /** The limit that ended it. */
  killed?: Limit;
}

/** What a sandbox shows of this machine, besides the system's folders. */
export interface View {
  /** The command's scratch folder. */
  root: string;
  /** Read-only, at their own paths. */
  visible: string[];
  /** Kept out of sight even where they lie among the system's folders. */
  hidden: string[];
  /** The meter, where the command may reach it. */
  meter?: { socket: string; port: string };
}
