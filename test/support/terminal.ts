import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { BIN } from './project.ts';

let opened = 0;

/** Runs the CLI in a real terminal, in a project's folder. When it ends, the screen shows `exit CODE`. */
export function terminal(dir, args) {
  const socket = join(dir, `tmux-${++opened}`);
  const tmux = (...words) =>
    execFileSync('tmux', ['-u', '-S', socket, ...words], {
      encoding: 'utf8',
      env: { PATH: process.env.PATH, HOME: dir },
    });
  const script = 'trap : INT; "$@"; echo "exit $?"; exec sleep 600';
  tmux(
    'new-session',
    '-d',
    '-x',
    '100',
    '-y',
    '200',
    '-c',
    dir,
    'sh',
    '-c',
    script,
    'sh',
    process.execPath,
    BIN,
    ...args,
  );
  onTestFinished(() => tmux('kill-server'));
  const screen = () => tmux('capture-pane', '-p', '-J');
  return {
    screen,
    type: (text) => tmux('send-keys', text, 'Enter'),
    press: (key) => tmux('send-keys', key),
    shows: (pattern) =>
      vi.waitFor(
        () => pattern.exec(screen()) ?? Promise.reject(new Error(`no ${pattern} in:\n${screen().trimEnd()}`)),
        40_000,
      ),
  };
}
