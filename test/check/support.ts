import { execFileSync } from 'node:child_process';
import { bench } from '../support/bench-spec.ts';

export const asking = (prompt, more = {}) => ({ steps: { answer: { prompt, ...more } } });

/** Fails every prompt that says `bad`. */
export const fickle = ({ prompt }) => (prompt.includes('bad') ? 'no' : 'ok');

/** A bench in a git repository, with its first state committed on `main`. */
export async function repository(script = fickle, parts = {}, files = {}) {
  const folder = await bench(
    script,
    (server) => ({ repeat: 3, ...(typeof parts === 'function' ? parts(server) : parts) }),
    { '.gitignore': 'runs\nnode_modules\n.env\n', ...files },
  );
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
  const env = { PATH: process.env.PATH, HOME: folder.dir };
  const git = (...args) =>
    execFileSync('git', [...identity, ...args], { cwd: folder.dir, env, stdio: 'pipe' })
      .toString()
      .trim();
  const commit = () => git('add', '--all') + git('commit', '--quiet', '--allow-empty', '--message', 'Change');
  const edit = (changes) => folder.write({ 'spec.yaml': { ...folder.spec, ...changes } });
  const check = async (args = [], { base = 'HEAD', ...options } = {}) => {
    const result = await folder.cli(['check', 'spec.yaml', '--base', base, '--json', ...args], options);
    const report = result.stdout ? JSON.parse(result.stdout) : undefined;
    const verdicts = report && Object.fromEntries(report.harnesses.map(({ id, verdict }) => [id, verdict]));
    return { ...result, report, verdicts, codes: report?.findings.map(({ code }) => code) };
  };
  /** Commits what `change` does on a branch that is not an ancestor of `main`. */
  const branch = (name, change) => {
    git('checkout', '--quiet', '-b', name);
    change();
    commit();
    git('checkout', '--quiet', 'main');
  };
  git('init', '--quiet', '--initial-branch', 'main');
  commit();
  return { ...folder, git, commit, edit, check, branch };
}
