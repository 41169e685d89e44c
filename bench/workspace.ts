import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Server } from './server.ts';

export interface Command {
  argv: string[];
  env?: Record<string, string>;
  /** For a command that serves: gets the address that it prints. The command is timed until this ends, then stopped. */
  visit?(url: string): Promise<void>;
}

export interface Measurement {
  seconds: number;
  peakMb: number;
  /** What the server got meanwhile. */
  calls: number;
  bytesSent: number;
  stdout: string;
}

/** A scratch folder, which is also the home of the commands that are timed in it. */
export class Workspace {
  readonly dir = mkdtempSync(join(tmpdir(), 'harnessbench-bench-'));

  private constructor(private readonly server: Server) {}

  /** An object is written as JSON, which is also YAML. */
  static async with<T>(
    server: Server,
    files: Record<string, unknown>,
    use: (place: Workspace) => Promise<T>,
  ): Promise<T> {
    const place = new Workspace(server);
    try {
      for (const [name, content] of Object.entries(files)) {
        writeFileSync(join(place.dir, name), typeof content === 'string' ? content : JSON.stringify(content, null, 1));
      }
      return await use(place);
    } finally {
      rmSync(place.dir, { recursive: true, force: true });
    }
  }

  async measure({ argv, env, visit }: Command): Promise<Measurement> {
    const { calls, bytes } = this.server;
    const report = join(this.dir, 'peak.txt');
    const started = performance.now();
    const child = spawn('/usr/bin/time', ['--quiet', '--format=%M', `--output=${report}`, ...argv], {
      cwd: this.dir,
      env: { PATH: process.env.PATH, HOME: this.dir, NO_COLOR: '1', ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: visit !== undefined,
    });
    const output = { stdout: '', stderr: '' };
    let visited: Promise<number> | undefined;
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text: string) => {
        output[stream] += text;
        const url = visit && !visited && /http:\/\/\S+(?=\s)/.exec(output[stream])?.[0];
        if (!url) return;
        visited = visit(url).then(() => performance.now());
        // GNU time ignores the signal and reports, so it goes to the whole group.
        const stop = (): boolean => process.kill(-Number(child.pid), 'SIGINT');
        visited.then(stop, stop);
      });
    }
    const [code] = await once(child, 'close');
    if (code !== 0 && !visited) {
      throw new Error(`exit ${code} from ${argv.join(' ')}\n${(output.stdout + output.stderr).slice(-2000)}`);
    }
    return {
      seconds: ((await (visited ?? performance.now())) - started) / 1000,
      peakMb: Number(readFileSync(report, 'utf8')) / 1024,
      calls: this.server.calls - calls,
      bytesSent: this.server.bytes - bytes,
      stdout: output.stdout,
    };
  }

  bytesIn(folder: string): number {
    const path = join(this.dir, folder);
    const entries = readdirSync(path, { recursive: true, encoding: 'utf8' }).map((name) => statSync(join(path, name)));
    return entries.reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0);
  }
}

/** The try with the median time. */
export function median<T extends Measurement>(tries: T[]): T {
  return tries.toSorted((a, b) => a.seconds - b.seconds)[tries.length >> 1] as T;
}

/** A tool that skipped its work must not get a time. */
export function expectCalls({ calls }: Measurement, expected: number): void {
  if (calls !== expected) throw new Error(`the server got ${calls} calls, not ${expected}`);
}
