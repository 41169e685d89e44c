import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { BIN, project, ROOT } from '../support/project.ts';

const read = (page) => readFileSync(join(ROOT, page), 'utf8');
const blocksOf = (page) =>
  [...read(page).matchAll(/^```(\w+)\n(.*?)^```/gms)].map(([, language, text]) => ({ language, text }));
const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

/** A folder in which harnessbench is installed, with a shell. */
function installed() {
  const folder = project();
  mkdirSync(join(folder.dir, 'node_modules/.bin'), { recursive: true });
  symlinkSync(ROOT, join(folder.dir, 'node_modules/harnessbench'));
  symlinkSync(BIN, join(folder.dir, 'node_modules/.bin/harnessbench'));
  const env = { PATH: `${folder.dir}/node_modules/.bin:${process.env.PATH}`, HOME: folder.dir };
  return {
    ...folder,
    shell: async (script) => (await promisify(execFile)('sh', ['-ec', script], { cwd: folder.dir, env })).stdout,
  };
}

test.each(['first-benchmark', 'spec', 'promptfoo', 'experiments'])(
  'the specs and commands of docs/%s.md run as printed',
  async (name) => {
    const { write, shell } = installed();
    let printed = '';
    for (const { language, text } of blocksOf(`docs/${name}.md`)) {
      if (language === 'yaml') write({ [/^# (\S+)/.exec(text)[1]]: text });
      if (language === 'sh') printed += await shell(text);
    }
    expect(printed).toContain('Composite');
  },
);

test('the library’s example runs as printed', async () => {
  const { write, shell } = installed();
  write({ 'rank.mjs': blocksOf('docs/library.md')[0].text });
  expect(await shell('harnessbench init --from quickstart; node rank.mjs')).toMatch(
    /most: 0.*all done.*'both', 0\.\d/s,
  );
});

test('the README’s table is what the quickstart prints', async () => {
  const printed = await installed().shell(
    'harnessbench init --from quickstart; harnessbench run configs/quickstart.yaml',
  );
  expect(printed).toContain(blocksOf('README.md').find(({ language }) => language === 'text').text);
});

test('every command and option in the docs exists', async () => {
  const { cli } = project();
  const helps = new Map();
  for (const page of PAGES) {
    for (const [line, command] of read(page).matchAll(/(?<=^|`|npx )harnessbench ((?:cache )?[a-z]+) .*?(?=`|$)/gm)) {
      if (!/ -|\.yaml/.test(line)) continue;
      if (!helps.has(command)) helps.set(command, (await cli([...command.split(' '), '--help'])).stdout);
      for (const word of [`harnessbench ${command}`, ...(line.match(/(?<= )--[a-z-]+/g) ?? [])])
        expect(helps.get(command), `${page}: ${line}`).toContain(word);
    }
  }
  expect(helps.size).toBeGreaterThan(8);
});

test('every link in the docs leads somewhere', () => {
  const anchorsOf = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
