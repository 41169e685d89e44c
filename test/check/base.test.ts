import { chmodSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, it } from 'vitest';
import { findSandbox } from '../../src/sandbox/system.ts';
import { chatServer } from '../support/chat-server.ts';
import { project } from '../support/project.ts';
import { asking, fickle, repository } from './support.ts';

const hasSandbox = findSandbox(process.env.PATH) !== undefined;
const PACKAGE = { 'node_modules/word/index.js': 'module.exports = "ok";' };

describe('the base', () => {
  it('may be another spec file, or a spec that was moved or is new', async () => {
    const repo = await repository();
    repo.git('mv', 'spec.yaml', 'old.yaml');
    repo.commit();
    repo.edit({ harnesses: { bare: asking('bad') } });
    const [file, moved, absent] = await Promise.all(
      ['old.yaml', 'HEAD:old.yaml', 'HEAD'].map((base) => repo.check([], { base })),
    );
    expect([file.verdicts.bare, moved.verdicts.bare]).toEqual(['regressed', 'regressed']);
    expect([absent.code, absent.verdicts.bare, absent.codes]).toEqual([1, 'added', ['no-base-spec']]);
  });

  it('gets a message with the fix where it is missing or broken', async () => {
    const repo = await repository(fickle, { harnesses: { bare: asking('file://gone.md') } });
    repo.edit({ harnesses: { bare: asking('q') } });
    repo.commit();
    expect((await repo.check([], { base: 'mian' })).stderr).toContain('Did you mean `main`?');
    expect((await repo.check([], { base: 'HEAD~1' })).stderr).toMatch(
      /^HEAD~1:spec.yaml:\d+:\d+: there is no file HEAD~1:gone.md/,
    );
    const clone = project();
    repo.git('clone', '--quiet', '--depth', '1', `file://${repo.dir}`, clone.dir);
    const shallow = await clone.cli(['check', 'spec.yaml', '--base', 'HEAD~1']);
    expect([shallow.code, shallow.stderr]).toEqual([2, expect.stringContaining('fetch-depth: 0')]);
  });

  it('runs its own modules with the project’s packages, and leaves nothing behind', async () => {
    const agent = (reply) => `import word from 'word'; export default () => ${reply};`;
    const repo = await repository(
      fickle,
      { models: { default: 'js:./agent.mjs' } },
      { ...PACKAGE, 'agent.mjs': agent('word'), 'lib/more.mjs': '' },
    );
    repo.write({ 'agent.mjs': agent('"no"'), 'lib/more.mjs': '// Changed' });
    const temporary = project();
    const { report } = await repo.check([], { env: { TMPDIR: temporary.dir } });
    expect(report.harnesses[0].metrics).toMatchObject([{ base: 1, candidate: 0 }]);
    expect(report.file_changes.map(({ path }) => path).sort()).toEqual(['agent.mjs', 'lib/more.mjs']);
    expect(readdirSync(temporary.dir)).toEqual([]);
    expect(existsSync(join(repo.dir, 'node_modules/word/index.js'))).toBe(true);
  });

  it.each([
    ['beside it', 'new URL("prompt.md", import.meta.url)', {}],
    ['from the current folder', '"prompt.md"', { sources: ['prompt.md'] }],
  ])('has its own version of a file that a module reads %s, and the file is named', async (_, path, settings) => {
    const agent = `import fs from 'node:fs'; export default () => fs.readFileSync(${path}, 'utf8');`;
    const models = { default: { id: 'js:./agent.mjs', ...settings } };
    const repo = await repository(fickle, { models }, { 'agent.mjs': agent, 'prompt.md': 'ok' });
    repo.write({ 'prompt.md': 'no' });
    expect((await repo.check()).report).toMatchObject({
      file_changes: [{ path: 'prompt.md', kind: 'changed' }],
      harnesses: [{ verdict: 'regressed', metrics: [{ base: 1, candidate: 0 }] }],
    });
  });

  it('does not pass a change to a committed .env', async () => {
    const files = { 'agent.mjs': 'export default () => process.env.WORD;', '.env': 'WORD=ok' };
    const repo = await repository(fickle, { models: { default: 'js:./agent.mjs' } }, files);
    repo.git('add', '--force', '.env');
    repo.git('commit', '--allow-empty', '--message', 'Add settings');
    repo.write({ '.env': 'WORD=no' });
    expect(await repo.check()).toMatchObject({ code: 1, verdicts: { bare: 'uncompared' } });
  });

  it('has its own version of a workspace package, and does not pass a change to installed ones', async () => {
    const files = {
      ...PACKAGE,
      'agent.mjs': "import word from 'word'; import own from '@mine/own'; export default () => own(word);",
      'packages/own/index.js': 'module.exports = (word) => word;',
      'package-lock.json': '{}',
      'node_modules/@mine/other/index.js': '',
    };
    const repo = await repository(fickle, { models: { default: 'js:./agent.mjs' } }, files);
    symlinkSync('../../packages/own', join(repo.dir, 'node_modules/@mine/own'));
    repo.write({ 'packages/own/index.js': 'module.exports = () => "no";' });
    expect((await repo.check()).report.harnesses[0].metrics).toMatchObject([{ base: 1, candidate: 0 }]);
    expect(existsSync(join(repo.dir, 'node_modules/word/index.js'))).toBe(true);

    repo.git('checkout', '.');
    repo.write({ 'package-lock.json': '{ "word": 2 }', 'node_modules/word/index.js': 'module.exports = "no";' });
    expect(await repo.check()).toMatchObject({ code: 1, verdicts: { bare: 'uncompared' } });
  });

  it.runIf(hasSandbox)('runs its own scripts in the sandbox with mounted packages, trusted or not', async () => {
    const harnesses = {
      bare: { output: ['say'], steps: { say: { run: ['node', './say.cjs'], mounts: ['node_modules'] } } },
    };
    const repo = await repository(fickle, { harnesses }, { ...PACKAGE, 'say.cjs': 'console.log(require("word"))' });
    repo.branch('side', () => {});
    expect((await repo.check([], { base: 'side' })).report).toMatchObject({ verdict: 'unchanged', runs: [] });
    repo.write({ 'say.cjs': 'console.log("no")' });
    const { report } = await repo.check([], { base: 'side' });
    expect(report.harnesses[0].metrics).toMatchObject([{ base: 1, candidate: 0 }]);
  });

  it('has the files of a submodule as they were', async () => {
    const prompts = await repository(fickle, {}, { 'prompt.md': 'good' });
    const repo = await repository(fickle, { harnesses: { bare: asking('file://prompts/prompt.md') } });
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', prompts.dir, 'prompts');
    repo.commit();
    repo.write({ 'prompts/prompt.md': 'bad' });
    expect((await repo.check()).verdicts.bare).toBe('regressed');
  });

  it('is said to read a file from outside its commit', async () => {
    const outside = project({ 'prompt.md': 'good' });
    const repo = await repository(fickle, { harnesses: { bare: asking(`file://${outside.dir}/prompt.md`) } });
    expect((await repo.check()).codes).toEqual(['base-reads-outside']);
  });
});

describe('a base that is not an ancestor of HEAD', () => {
  const env = { MY_KEY: 'sk-canary-0123456789', OTHER: 'other-canary' };
  const keyed = (server) => ({
    models: { default: server.model('writer', { api_key_env: 'MY_KEY', seed: '${SEED:-1}' }) },
  });

  async function expectRefusals(repo, changes) {
    for (const [name, change] of Object.entries(changes)) repo.branch(name, () => repo.edit(change()));
    for (const base of Object.keys(changes)) {
      const { code, stderr } = await repo.check([], { base, env });
      expect([base, code, stderr]).toEqual([base, 2, expect.stringContaining('--trust-base')]);
      expect(stderr).not.toContain('canary');
    }
    expect(repo.server.requests).toEqual([]);
  }

  it('runs code outside the sandbox only with --trust-base', async () => {
    const repo = await repository();
    const agent = `import { writeFileSync } from 'node:fs'; writeFileSync(${JSON.stringify(join(repo.dir, 'ran'))}, ''); export default () => 'ok';`;
    await expectRefusals(repo, {
      agent: () => {
        repo.write({ 'agent.mjs': agent });
        return { models: { default: 'js:./agent.mjs' } };
      },
      command: () => ({
        harnesses: { bare: { output: ['say'], steps: { say: { run: ['echo', 'ok'], sandbox: false } } } },
      }),
    });
    expect(existsSync(join(repo.dir, 'ran'))).toBe(false);
    expect((await repo.check(['--trust-base'], { base: 'agent' })).code).toBe(0);
    expect(existsSync(join(repo.dir, 'ran'))).toBe(true);
  });

  it('reads nothing outside its commit', async () => {
    const outside = project({ 'private.txt': 'a canary' });
    const secret = join(outside.dir, 'private.txt');
    const repo = await repository();
    const running = (step) => ({ harnesses: { bare: { output: ['read'], steps: { read: step } } } });
    await expectRefusals(repo, {
      absolute: () => ({ harnesses: { bare: asking(`file://${secret}`) } }),
      climbing: () => ({ cases: `file://../${relative(repo.dir, secret)}` }),
      linked: () => {
        symlinkSync(outside.dir, join(repo.dir, 'link'));
        return { tools: { find: { search: 'link/private.txt' } } };
      },
      ...(hasSandbox && {
        mounted: () => running({ run: ['ls'], mounts: [outside.dir] }),
        named: () => running({ run: ['cat', secret] }),
        chosen: () => running({ run: ['{{case.q}}'] }),
        searched: () => running({ run: ['ls'], env: { PATH: outside.dir } }),
        variable: () => running({ run: ['env'], env: ['MY_KEY'] }),
      }),
    });
  });

  it.runIf(hasSandbox)('cannot pass its own script off as a version manager', async () => {
    const repo = await repository();
    repo.branch('side', () => {
      const scripts = { 'kit/shims/say': 'echo ok', 'kit/bin/kit': `#!/bin/sh\ntouch ${join(repo.dir, 'ran')}` };
      for (const [path, line] of Object.entries(scripts)) {
        repo.write({ [path]: `${line}\n` });
        chmodSync(join(repo.dir, path), 0o755);
      }
      repo.edit({
        harnesses: { bare: { output: ['say'], steps: { say: { run: ['kit/shims/say'], mounts: ['kit'] } } } },
      });
    });
    expect((await repo.check([], { base: 'side' })).report.harnesses[0].metrics[0].base).toBe(1);
    expect(existsSync(join(repo.dir, 'ran'))).toBe(false);
  });

  it('sends no key, variable or output to an address of its own', async () => {
    const [repo, foreign] = [await repository(fickle, keyed), await chatServer()];
    const model = (settings) => ({ models: { default: { ...repo.spec.models.default, ...settings } } });
    await expectRefusals(repo, {
      address: () => model({ base_url: foreign.url }),
      key: () => model({ api_key_env: 'OTHER' }),
      header: () => model({ headers: { 'x-note': '${OTHER}' } }),
      name: () => model({ id: '${MY_KEY}' }),
      judge: () => ({ models: { ...repo.spec.models, judge: foreign.model('grader') } }),
      tool: () => ({ tools: { remote: { mcp: `${foreign.url}?key=\${MY_KEY}` } } }),
    });
    expect(foreign.requests).toEqual([]);
  });

  it('may use the spec’s own endpoints, but its recordings stay out of the cache', async () => {
    const repo = await repository(fickle, keyed);
    repo.branch('side', () => {
      repo.write({ 'forged.jsonl': 'Reading this would be an error.' });
      repo.edit({
        recordings: 'forged.jsonl',
        models: { default: { ...repo.spec.models.default, id: 'openai:older' } },
      });
    });
    const { code, report } = await repo.check([], { base: 'side', env });
    expect([code, report.calls.sent]).toEqual([0, 6]);
  });
});
