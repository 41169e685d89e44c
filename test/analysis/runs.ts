// Runs made up in memory, for the analysis and the reports to read.
import { summarise } from '../../src/analysis/summarise.ts';
import { TrialTable } from '../../src/analysis/table.ts';

/** mulberry32 */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Reads the name, the axes and the ablation from an id such as `e1[context=minimal]` or `full[-review]`. */
function infoOf(id, more) {
  const [, name, inside = ''] = /^([^[]*)(?:\[(.*)\])?$/.exec(id) ?? [id, id];
  const ablation = inside.startsWith('-') ? { label: inside.slice(1), of: name } : undefined;
  const axes = Object.fromEntries(inside.includes('=') ? inside.split(',').map((pair) => pair.split('=')) : []);
  return { id, name, axes, ablation, fingerprint: id, graph: [], ...more };
}

export const FOOTER = { finishedAt: '2026-01-01T00:01:00.000Z', calls: { sent: 0, cached: 0 }, spent: 0 };

/**
 * `harnesses` maps an id to its scores by case and repeat, or to a function of both, counted from 0. Each gives a score,
 * null for an error, undefined for a trial that never ran, or an object that lies over the trial and its outcome.
 */
export function madeUp(harnesses, { info = {}, ...settings } = {}) {
  const [first] = Object.values(harnesses);
  const header = {
    id: 'r1',
    name: 'lab',
    spec: 'spec.yaml',
    startedAt: '2026-01-01T00:00:00.000Z',
    simulated: false,
    cases: Array.isArray(first) ? first.length : 5,
    repeat: Array.isArray(first) ? first[0].length : 3,
    harnesses: Object.keys(harnesses).map((id) => infoOf(id, info[id])),
    baseline: Object.keys(harnesses)[0],
    composite: { weights: { quality: 0.7, tokens: 0.2, latency: 0.1, cost: 0 }, anchors: {} },
    expect: [],
    models: { default: 'openai:small' },
    judges: [],
    scoringFingerprint: 'same',
    findings: [],
    ...settings,
  };
  const trials = [];
  for (const [harness, scores] of Object.entries(harnesses)) {
    for (let caseIndex = 0; caseIndex < header.cases; caseIndex++) {
      for (let repeat = 0; repeat < header.repeat; repeat++) {
        const given = Array.isArray(scores) ? scores[caseIndex][repeat] : scores(caseIndex, repeat);
        if (given === undefined) continue;
        const { quality, outcome, ...rest } = typeof given === 'object' && given ? given : { quality: given };
        const usual =
          quality === null
            ? { status: 'error', cause: 'transient', message: 'HTTP 503', credited: false, criteria: [] }
            : { status: 'delivered', credited: true, criteria: [{ name: 'right', score: quality, weight: 1 }] };
        const spend = { calls: 1, tokens: 100 + repeat, cost: 0.001, latencyMs: 500, steps: {} };
        const place = { harness, case: `c${caseIndex}`, caseIndex, repeat: repeat + 1 };
        trials.push({ ...place, ...spend, quality, outcome: { threshold: 1, ...usual, ...outcome }, ...rest });
      }
    }
  }
  const table = TrialTable.of(header, trials);
  const summary = summarise(table, FOOTER);
  const source = { summary, trials: () => trials.map((trial) => ({ trial, output: trial.output ?? '' })) };
  return {
    header,
    trials,
    table,
    summary,
    source,
    harness: Object.fromEntries(summary.harnesses.map((h) => [h.id, h])),
  };
}
