import type { Reference } from '../../language/reference.ts';
import type { Context } from './context.ts';
import { outlineOfSteps } from './steps/results.ts';

export function within(context: Context, names: Record<string, unknown>): Context {
  return { ...context, outline: { ...context.outline, ...names } };
}

/** The context in which a graph's steps are visible, over those around it. */
export function seeingSteps(context: Context, steps: unknown): Context {
  const own = outlineOfSteps(steps, context.compilation.spec.value);
  return within(context, {
    steps: own && context.outline.steps !== null ? { ...(context.outline.steps as object), ...own } : null,
  });
}

/** Compiles with a context of its own, and passes on what was read except the steps that are only visible there. */
export function withPrivateSteps<T>(
  context: Context,
  isOwn: (step: string) => boolean,
  compile: (context: Context) => T,
): T {
  const reads: Reference[] = [];
  const compiled = compile({ ...context, reads });
  for (const read of reads) if (read.path[0] !== 'steps' || !isOwn(read.path[1] as string)) context.reads.push(read);
  return compiled;
}
