import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { bench } from '../web/bench.ts';

test('the arguments of `show` name a run, a harness and a case, and any may be left out', async () => {
  const place = project(bench({ repeat: 1 }));
  await place.run();
  const shown = async (line) => {
    const { stdout, stderr } = await place.cli(['show', '--json', ...line.split(' ')]);
    const { harness, case: id } = stdout && JSON.parse(stdout).trial;
    return [line, stderr || `${harness} ${id}`];
  };
  const expected = {
    c3: 'plain c3',
    'greetings c3': 'plain c3',
    'polite c3': 'polite c3',
    'latest c3 polite': 'polite c3',
    'latest c3 --harness chatty': 'chatty c3',
    'latest polit': expect.stringMatching(/no harness or case `polit`.*`polite`/s),
    'polite c9': expect.stringContaining('no case `c9`'),
  };
  expect(Object.fromEntries(await Promise.all(Object.keys(expected).map(shown)))).toEqual(expected);
});
