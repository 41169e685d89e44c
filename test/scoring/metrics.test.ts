import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { choiceAmong } from '../../src/scoring/choice.ts';
import { commonSubsequence, overlap } from '../../src/scoring/overlap.ts';
import { prepareCheck } from '../../src/scoring/text-checks.ts';
import { macroF1 } from '../../src/stats/f1.ts';

test.each([
  ['f1', 'The Eiffel Tower!', 'eiffel tower', 1],
  ['f1', 'in Paris, France', ['Paris', 'Paris, France'], 0.8],
  ['f1', 'go go go', 'go stop', 0.4],
  ['f1', 'thé vert', 'é vert', 0.5],
  ['f1', 'Paris', { text: ['Lyon', 'Paris'], answer_start: [1, 2] }, 1],
  ['f1', 'Paris', "['Lyon', 'Paris']", 1],
  ['f1', 'Paris', 'Lyon, Paris', 2 / 3],
  ['f1', '<think>Lyon?</think>Paris', [{ text: 'Paris' }], 1],
  ['f1', 'Paris', [], 0],
  ['rouge-l', 'police kill the gunman', 'Police killed the gunman.', 0.75],
  ['rouge-l', 'the gunman kill police', 'police killed the gunman', 0.5],
  ['rouge-l', "it's 3.5", 'it s 3 5', 1],
])('%s of %j against %j', (type, output, gold, score) => {
  expect(overlap(type, gold)(output).score).toBeCloseTo(score, 12);
});

test('a threshold makes a pass or a fail, and ROUGE refuses a script that it cannot read', () => {
  expect([0.75, 0.76].map((least) => overlap('rouge-l', 'a b c d', least)('a b c e').score)).toEqual([1, 0]);
  expect(() => overlap('rouge-l', 'Москва, 1980')).toThrow('only a to z');
});

test('the common subsequence is that of the textbook table', () => {
  const words = fc.array(fc.constantFrom('a', 'b', 'c', 'd'), { maxLength: 130, size: 'max' });
  const byTable = (a, b) => {
    let row = Array(b.length + 1).fill(0);
    for (const word of a) {
      const next = [0];
      for (const [at, other] of b.entries()) next.push(word === other ? row[at] + 1 : Math.max(row[at + 1], next[at]));
      row = next;
    }
    return row.at(-1);
  };
  fc.assert(
    fc.property(words, words, (a, b) => commonSubsequence(a, b) === byTable(a, b)),
    { seed: 1 },
  );
});

test.each([
  [['NYC', 'New York'], ' New York\n', true],
  [['NYC', 'New York'], 'New York City', false],
  ['NYC; New York', 'NYC', true],
  ['Paris, France', 'Paris, France', true],
  [[{ a: 1 }, { a: 2 }], '{ "a": 2 }', true],
  [{ text: ['x', 'y'] }, 'y', true],
  [42, '42', true],
])('equals-any %j of %j', (value, output, pass) => {
  expect(prepareCheck('equals-any', value)(output).pass).toBe(pass);
});

test('a miss of `equals-any` names each of SQuAD’s answers once', () => {
  const answers = ['Denver', 'Denver', 'the Broncos'].map((text) => ({ text, answer_start: 177 }));
  const columns = { text: answers.map(({ text }) => text), answer_start: [177, 177, 177] };
  const printed = [
    `{'text': array(['Denver', 'Denver',\n "the Broncos"], dtype=object), 'answer_start': array([177, 177, 177])}`,
    "[{'answer_start': 177, 'text': 'Denver'}, {'answer_start': 177, 'text': 'the Broncos'}]",
  ];
  for (const value of [answers, columns, JSON.stringify(answers), JSON.stringify(columns), ...printed])
    expect(prepareCheck('equals-any', value)('Carolina').reason).toBe(
      'is "Carolina", not one of "Denver", "the Broncos"',
    );
});

describe('choice', () => {
  test.each([
    ...['B', 'b', '(B)', '**B**', 'B.', 'B) Paris', '(b)', '**B. Paris**', 'The answer is B', 'ANSWER: (B).'],
    ...['**Answer:** B', 'the answer is b.', '$\\boxed{\\text{B}}$', '<answer>B</answer>', '{"answer": "B"}'],
    ...['I think B', 'A tricky one. I pick B.', 'Answer: I think it is B', 'The correct option is B, not C.'],
    ...['The answer is A. No, wait: the answer is B.', '(A) is wrong, (C) too.\n\nB', 'Not (A). It is (B).'],
    ...['<think>The answer is A</think>B', 'In the U.S. it is B', 'The answer is option B', 'B. Vitamin C'],
    ...['The answer is: **B**', 'A) Lyon\nB) Paris\nSo **B** fits.', 'The answer is a city, so B.'],
    ...['答案是B', 'A不对，答案：B。', '我选B', '答えはBです', '정답은 B입니다', '不是A，是B'],
  ])('reads B in %j', (output) =>
    expect(choiceAmong().measure('(B)')(output)).toMatchObject({ score: 1, picked: 'B' }),
  );

  test.each([
    'I do not know',
    'A or B',
    'The answer is B or C',
    'A) Lyon\nB) Paris',
    'Because',
    'A good question',
    'B/C',
    '答案是A或B',
  ])('reads no letter in %j', (output) => expect(choiceAmong().measure('B')(output).picked).toBeUndefined());

  test.each([
    ['The answer is A because of B', 'A'],
    ['A', 'A'],
    ['Answer: I', 'I'],
  ])('reads %j as %s', (output, picked) => expect(choiceAmong().measure('B')(output).picked).toBe(picked));

  test.each([
    ['POSITIVE.', 'positive'],
    ['very positive', 'very_positive'],
    ['Some negative words, but the sentiment is positive', 'positive'],
    ['It is not positive but negative', 'negative'],
    ['Negative - nothing positive here', 'negative'],
    ['{"label": "negative", "why": "not very positive"}', 'negative'],
    ['It is not positive', undefined],
    ['positive or negative', undefined],
    ['positively', undefined],
  ])('reads the label in %j', (output, picked) => {
    expect(choiceAmong(['positive', 'very_positive', 'negative']).measure('Negative')(output).picked).toBe(picked);
  });

  test.each([
    ['这条评论是正面的', '正面'],
    ['非常正面', '正面'],
    ['不是正面，而是负面', '负面'],
    ['不太正面', undefined],
    ['正面ではない', undefined],
  ])('reads the label in %j, which has no spaces', (output, picked) => {
    expect(choiceAmong(['正面', '负面']).measure('正面')(output).picked).toBe(picked);
  });

  test('takes the dataset’s codes, and refuses a gold answer that is no option', () => {
    expect(choiceAmong({ 0: 'no', 1: 'yes' }).measure(1)('Yes, there is no doubt').score).toBe(1);
    expect(choiceAmong({ 0: 'A', 1: 'B' }).measure('1')('A guess: (B)').score).toBe(1);
    expect(choiceAmong([1, 2, 5]).measure(5)('2.5? No: 5').score).toBe(1);
    expect(() => choiceAmong(['no', 'yes']).measure(1)).toThrow('not one of `labels`');
    expect(() => choiceAmong().measure('Paris')).toThrow('not the letter');
  });
});

test('the interval of macro F1 covers the truth on few, unbalanced cases', () => {
  let state = 1;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const estimate = (size) => {
    const counts = [0, 1, 2].map(() => ({ right: 0, expected: 0, picked: 0 }));
    const cases = Array.from({ length: size }, () => {
      const expected = random() < 0.7 ? 0 : random() < 0.7 ? 1 : 2;
      const picked = random() < 0.75 ? expected : Math.floor(random() * 3);
      counts[expected].expected++;
      counts[picked].picked++;
      if (expected === picked) counts[picked].right++;
      return [[expected, picked]];
    });
    return macroF1(counts, cases);
  };
  const truth = estimate(100_000).mean;
  for (const size of [30, 200]) {
    const covered = Array.from({ length: 500 }, () => estimate(size)).filter(
      ({ low, high }) => low < truth && truth < high,
    );
    expect(covered.length / 500).toBeGreaterThan(0.92);
    expect(covered.length / 500).toBeLessThan(0.995);
  }
});
