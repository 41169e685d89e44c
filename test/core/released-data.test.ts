// Release 0.1.0 stored some things that are now neither shown nor taken over.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { Catalogue } from '../../src/commands/view/catalogue.ts';
import { usingRuns } from '../../src/store/folder.ts';
import { digest } from '../../src/system/hash.ts';
import { project, ROOT } from '../support/project.ts';

const CRASH = { text: '', stop: 'crashed', detail: 'Error: no postgres://me:the-password@db/shop' };

test('an old run’s leader is that of its report, and a crash’s password is not exported', async () => {
  const bench = project({ 'runs/harnessbench.db': readFileSync(join(ROOT, 'test/fixtures/store-1/harnessbench.db')) });
  const db = new Sqlite(join(bench.dir, 'runs/harnessbench.db'));
  db.exec("UPDATE summaries SET summary = json_set(summary, '$.harnesses[0].rank', 2, '$.harnesses[1].rank', 1)");
  db.prepare("UPDATE records SET outcome = json_set(outcome, '$.result', json(?))").run(JSON.stringify(CRASH));
  db.close();
  expect(JSON.parse((await bench.cli(['list', '--json'])).stdout)[0].first).toBe('full');
  const rows = await usingRuns({ runsDir: join(bench.dir, 'runs') }, (folder) => new Catalogue(folder).runs());
  expect(rows[0].leader.id).toBe('full');
  await bench.cli(['cache', 'export', 'export.jsonl']);
  expect(bench.read('export.jsonl')).toContain('postgres://me:[redacted]@db');
});

test('the keys in an old export do not reach the store', async () => {
  const record = {
    at: '2026-12-01T00:00:00Z',
    kind: 'model',
    identity: 'openai:any',
    draw: { case: 'a', repeat: 1, place: '' },
    request: { messages: [], sampling: { extra: { api_key: 'the-key-of-a-step' } } },
    result: CRASH,
    usage: null,
    cost: null,
    durationMs: 1,
  };
  const lines = [{ format: 'harnessbench-cache-1', machine: 'any' }, record].map((line) => JSON.stringify(line));
  const bench = project({ 'old.jsonl': lines.join('\n') });
  const { stdout, stderr } = await bench.cli(['cache', 'import', 'old.jsonl']);
  expect(stdout + stderr).toContain('Added 1');
  expect(bench.read('runs/harnessbench.db')).not.toMatch(/the-key-of-a-step|the-password/);
});

test('a migrated store has no key left in its file, and its runs and replies are whole', async () => {
  const KEY = 'the-key-of-a-step';
  const fixture = (name) => readFileSync(join(ROOT, 'test/fixtures/store-1', name));
  const bench = project({ 'runs/harnessbench.db': fixture('harnessbench.db') });
  const path = join(bench.dir, 'runs/harnessbench.db');
  const keysOf = (db) => db.prepare('SELECT key FROM records ORDER BY id').pluck().all();
  const db = new Sqlite(path);
  db.prepare("UPDATE run_specs SET spec = json_set(spec, '$.harnesses.full.steps.answer.extra.api_key', ?)").run(KEY);
  db.prepare("UPDATE records SET request = json_set(request, '$.sampling.extra.api_key', ?)").run(KEY);
  db.prepare("UPDATE records SET outcome = json_set(outcome, '$.result', json(?)) WHERE id = 1").run(
    JSON.stringify(CRASH),
  );
  // A long request, whose key lies across two chunks.
  const request = db.prepare('SELECT request FROM records WHERE id = 2').pluck().get();
  const cut = request.indexOf(KEY) + 2;
  db.prepare("INSERT INTO chunks VALUES (9001, 'a', ?), (9002, 'b', ?)").run(request.slice(0, cut), request.slice(cut));
  db.exec("UPDATE records SET request = '[9001,9002]' WHERE id = 2");
  // A trace that quotes the key, with its links of the hash chain.
  let link = digest(db.prepare('SELECT header FROM run_specs').pluck().get());
  for (const { id, trial, trace } of db.prepare('SELECT * FROM trials ORDER BY id').all()) {
    const quoting = JSON.stringify({ ...JSON.parse(trace), gold: KEY });
    link = digest(link + trial + quoting);
    db.prepare('UPDATE trials SET trace = ?, link = ? WHERE id = ?').run(quoting, link, id);
  }
  db.prepare('UPDATE runs SET link = ?').run(link);
  db.prepare('UPDATE file_parts SET body = CAST(body || ? AS BLOB)').run(KEY);
  // What an earlier `prune` left in free pages.
  db.prepare("INSERT INTO chunks VALUES (9003, 'c', ?)").run('a-pruned-key '.repeat(5000));
  db.exec('DELETE FROM chunks WHERE id = 9003');
  const report = `runs/${db.prepare('SELECT name FROM runs').pluck().get()}/report.md`;
  bench.write({ [report]: `full[account=${KEY}]` });
  const before = keysOf(db);
  db.close();

  const { code, stdout } = await bench.cli(['report', '--json']);
  expect([code, JSON.parse(stdout).harnesses.map(({ quality }) => quality.mean)]).toEqual([0, [1, 0.5]]);
  expect(bench.read('runs/harnessbench.db') + bench.read(report)).not.toMatch(
    /key-of-a-step|the-password|a-pruned-key/,
  );
  expect(keysOf(new Sqlite(path))).toEqual(before);
  await usingRuns({ runsDir: join(bench.dir, 'runs') }, (folder) =>
    expect([...folder.runs()[0].open().checkChain()]).toHaveLength(8),
  );
});
