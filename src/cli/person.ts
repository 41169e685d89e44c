import { createInterface, type Interface } from 'node:readline';
import type { Question } from '../plan/effects.ts';
import { oneLine, printable } from '../report/plain-text.ts';
import { CallError } from '../system/errors.ts';
import type { Streams } from './io.ts';

/** The person at the terminal. The terminal keeps its own line editing, so Ctrl-C stays a signal. */
export class Person {
  private reader?: Interface;
  private waiting?: (line: string | undefined) => void;
  private hasLeft = false;

  private constructor(private readonly streams: Streams) {}

  /** Undefined where nobody could see a question or answer it. */
  static at(streams: Streams): Person | undefined {
    return streams.stderr.isTTY && streams.stdin().isTTY ? new Person(streams) : undefined;
  }

  /** Undefined after Ctrl-D. A line that is typed while no question is open is ignored. */
  private line(prompt: string): Promise<string | undefined> {
    if (this.hasLeft) return Promise.resolve(undefined);
    this.reader ??= createInterface({ input: this.streams.stdin(), terminal: false })
      .on('line', (line) => this.waiting?.(line.trim()))
      .on('close', () => {
        this.hasLeft = true;
        this.waiting?.(undefined);
      });
    this.streams.stderr.write(prompt);
    return new Promise((resolve) => {
      this.waiting = resolve;
    });
  }

  async agrees(question: string, signal?: AbortSignal): Promise<boolean> {
    signal?.addEventListener('abort', () => this.close());
    return /^y(es)?$/i.test((await this.line(`${printable(question)} [y/N] `)) ?? '');
  }

  async answer({ question, show, choices = [] }: Question): Promise<string> {
    const shown = show ? `${printable(show).replace(/^/gm, '│ ')}\n\n` : '';
    const listed = choices.map((choice, index) => `  ${index + 1}. ${oneLine(choice)}\n`).join('');
    if (!this.hasLeft) this.streams.stderr.write(`\n${shown}${printable(question)}\n${listed}`);
    for (;;) {
      const line = await this.line('> ');
      if (line === undefined)
        throw new CallError('waiting', 'A question was left unanswered. Run the same command to be asked again.');
      const chosen = choices.find((choice) => choice.toLowerCase() === line.toLowerCase()) ?? choices[Number(line) - 1];
      if (chosen !== undefined || (choices.length === 0 && line !== '')) return chosen ?? line;
      this.streams.stderr.write(
        choices.length > 0
          ? `Type a number from 1 to ${choices.length}, or the choice.\n`
          : 'Type an answer, or Ctrl-D to leave it for later.\n',
      );
    }
  }

  close(): void {
    this.reader?.close();
  }
}
