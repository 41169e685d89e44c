// Format 1 kept a step's `extra.api_key`, and the password of a URL in a crash's message. They are taken out of the
// file when it is migrated. The cache's keys are digests, so they stay, and every reply still answers its call.
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { credentialsInExtras, isOrdinaryWord, passwordsIn, withoutCredentials } from '../system/credentials.ts';
import { digest } from '../system/hash.ts';
import { isWritable, statOf } from '../system/paths.ts';
import { redact, redactMessage } from '../system/redact.ts';
import { Secrets } from '../system/secrets.ts';
import { Chunks, removeUnusedChunks } from './chunks.ts';
import { type Database, parseStored } from './database.ts';
import { RUN_REPORTS } from './privacy.ts';
import { RUN_RANGE } from './runs.ts';

const PAGE = 500;
const URL_LOGIN = /:\/\/[^\s/]+@/g;

/** In pages, since nothing can be written while a cursor is open. */
function* rowsOf<Row>(
  db: Database,
  table: string,
  from = 0,
  below = Number.MAX_SAFE_INTEGER,
): Generator<Row & { row: number }> {
  const page = db.sql<Row & { row: number }>(
    `SELECT rowid AS row, * FROM ${table} WHERE rowid >= ? AND rowid < ? ORDER BY rowid LIMIT ${PAGE}`,
  );
  for (let rows = page.all(from, below); rows.length > 0; rows = page.all((rows.at(-1)?.row ?? below) + 1, below))
    yield* rows;
}

class Scrubber {
  private readonly chunks: Chunks;
  private readonly keys = new Set<string>();
  private secrets = new Secrets([]);

  constructor(private readonly db: Database) {
    this.chunks = new Chunks(db);
  }

  scrub(): void {
    for (const { spec } of rowsOf<{ spec: string }>(this.db, 'run_specs')) this.findKeys(spec);
    for (const { request, outcome } of rowsOf<{ request: string; outcome: string }>(this.db, 'records')) {
      this.findKeys(request);
      const detail: string = (outcome.includes('"detail":') && parseStored(outcome).result.detail) || '';
      for (const password of detail.match(URL_LOGIN)?.flatMap(passwordsIn) ?? []) this.keys.add(password);
    }
    if (this.keys.size === 0) return;
    // A word such as `postgres` is hidden only where it stands as a credential, since a reply can hold it by chance.
    const keys = [...this.keys].filter((key) => !isOrdinaryWord(key));
    this.secrets = new Secrets(keys);
    this.scrubRecords();
    this.scrubRuns();
    this.scrubFiles(keys);
    this.scrubReports();
    removeUnusedChunks(this.db);
  }

  private findKeys(packed: string): void {
    const json = this.chunks.unpack(packed);
    if (json.includes('"extra":')) for (const key of credentialsInExtras(parseStored(json))) this.keys.add(key);
  }

  private hidden(json: string): string {
    if (!this.secrets.areIn(json) && !json.includes('"extra":')) return json;
    return JSON.stringify(this.secrets.hide(withoutCredentials(parseStored(json))));
  }

  private repacked(packed: string): string {
    const json = this.chunks.unpack(packed);
    const hidden = this.hidden(json);
    return hidden === json ? packed : this.chunks.pack(hidden);
  }

  private scrubRecords(): void {
    for (const { row, request, outcome } of rowsOf<{ request: string; outcome: string }>(this.db, 'records')) {
      const answer = parseStored(outcome);
      if (answer.result.detail) answer.result.detail = redactMessage(answer.result.detail, []);
      // With the tags, a run that holds the key reads the reply as it was.
      const tags = new Set<string>();
      answer.result = this.secrets.hide(answer.result, tags);
      if (tags.size > 0) answer.hidden = [...tags];
      const now = [this.repacked(request), JSON.stringify(answer)];
      if (now[0] !== request || now[1] !== outcome)
        this.db.sql('UPDATE records SET request = ?, outcome = ? WHERE id = ?').run(...now, row);
    }
  }

  private scrubRuns(): void {
    const { db } = this;
    for (const { row: run, header, spec } of rowsOf<{ header: string; spec: string }>(db, 'run_specs')) {
      const newHeader = this.hidden(header);
      db.sql('UPDATE run_specs SET header = ?, spec = ? WHERE run = ?').run(newHeader, this.repacked(spec), run);
      // Only a link that held is made anew, so a hash chain that was broken stays broken.
      let [oldLink, newLink] = [digest(header), digest(newHeader)];
      const moveEnd = db.sql('UPDATE runs SET link = ? WHERE id = ? AND link = ?');
      moveEnd.run(newLink, run, oldLink);
      type Trial = { link: string; trial: string; trace: string };
      for (const { row, link, trial, trace } of rowsOf<Trial>(db, 'trials', run * RUN_RANGE, (run + 1) * RUN_RANGE)) {
        const [figures, texts] = [this.hidden(trial), this.repacked(trace)];
        oldLink = digest(oldLink + trial + trace);
        newLink = digest(newLink + figures + texts);
        if (newLink === oldLink) continue;
        const update = db.sql('UPDATE trials SET link = ?, trial = ?, trace = ? WHERE id = ?');
        update.run(link === oldLink ? newLink : link, figures, texts, row);
        moveEnd.run(newLink, run, oldLink);
      }
    }
    for (const [table, column] of [
      ['summaries', 'summary'],
      ['runs', 'footer'],
    ] as const)
      for (const { row, [column]: json } of rowsOf<Record<typeof column, string | null>>(db, table))
        if (json) db.sql(`UPDATE ${table} SET ${column} = ? WHERE rowid = ?`).run(this.hidden(json), row);
  }

  /** A key can be in a run's reports as the label of a level of its matrix. */
  private scrubReports(): void {
    for (const { name } of rowsOf<{ name: string }>(this.db, 'runs'))
      for (const path of RUN_REPORTS.map((report) => join(dirname(this.db.path), name, report))) {
        const text = statOf(path)?.isFile() && isWritable(path) ? readFileSync(path, 'utf8') : '';
        if (this.secrets.areIn(text)) writeFileSync(path, this.secrets.hide(text));
      }
  }

  /** A file is searched whole, since a key may lie across two of its parts. */
  private scrubFiles(keys: string[]): void {
    const { db } = this;
    for (const { row } of rowsOf(db, 'files')) {
      const parts = db.sql<Buffer>('SELECT body FROM file_parts WHERE file = ? ORDER BY id').pluck().all(row);
      const bytes = Buffer.concat(parts);
      if (!keys.some((key) => bytes.includes(key))) continue;
      db.sql('DELETE FROM file_parts WHERE file = ?').run(row);
      const hidden = Buffer.from(redact(bytes.toString('latin1'), keys), 'latin1');
      db.sql('INSERT INTO file_parts (file, body) VALUES (?, ?)').run(row, hidden);
    }
  }
}

/** Can be repeated, so a kill at any point is mended by the next command. */
export function scrubFormat1(db: Database): void {
  db.sqlite.transaction(() => new Scrubber(db).scrub()).immediate();
  // What was overwritten here, or pruned long ago, lies in free pages and in the log until the file is rebuilt.
  db.sqlite.exec('VACUUM');
  db.sqlite.pragma('wal_checkpoint(TRUNCATE)');
}
