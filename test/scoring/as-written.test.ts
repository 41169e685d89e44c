// Answers amid the things that models and spreadsheets put around them.
import { expect, test } from 'vitest';
import { findJson } from '../../src/language/find-json.ts';
import { listIn } from '../../src/language/list.ts';
import { choiceAmong } from '../../src/scoring/choice.ts';
import { recall } from '../../src/scoring/list-checks.ts';
import { answerOf } from '../../src/scoring/numbers/answer.ts';
import { numberCheck } from '../../src/scoring/numbers/check.ts';
import { overlap } from '../../src/scoring/overlap.ts';
import { prepareCheck } from '../../src/scoring/text-checks.ts';

test.each([
  ['The total is 72 [1].', 72],
  ['The total is 72.[^1]', 72],
  ['It has 72 seats [2][14].', 72],
  ['After 2 steps it is [72]', 72],
  ['She earns $72 (8 × $9).', 72],
  ['Antwort: 72 (nach 3 Schritten)', 72],
  ['答案：72（共3步）', 72],
  ['It takes 3 days (8 × 9 = 72)', 72],
  ['She has 3 boxes (72 in total).', 72],
  ['Answer: 72 ± 0.2', 72],
  ['She got 72 out of 80.', 72],
  ['**Final Answer**\n\n72\n\nChecked in 2 ways.', 72],
  ['#### Answer\n72 clips\n\nChecked in 2 ways.', 72],
  ['{"answer": 72, "confidence": 0.9}', 72],
  ['{"final_answer":"$72","steps":3}', 72],
  ['The answer is 72. I checked it in 2 ways.', 72],
  ['The answer is 12. Wait, it is 72.', 72],
  ['If the answer is 12, we get 72.', 72],
  ['Answer:\n1. Add the clips.\n2. That gives 72.', 72],
  ['Answer: 1. Add the clips.\n2. That gives 72.', 72],
  ['Answer: 1. There are 5 others.', 1],
  ['Step 1: add. The answer is seventy-two.', 72],
  ['Step 1: add.\nAnswer: **Twelve**', 12],
  ['Of 4 doors, it is this. The answer is one of them.', 4],
  ['Answer: minus 5', -5],
  ['It is negative 5.', -5],
  ['10 minus 5', 5],
  ['$1.2M', 1200000],
  ['300K', 300],
  ['5 hundred', 500],
  ['1億2000万円', 120000000],
  ['3万5000', 35000],
  ['3千円', 3000],
  ['3千500', 3500],
  ['1万3千', 13000],
  ['1万3千5百', 13500],
  ['1億2千万円', 120000000],
  ['1_000', 1000],
  ['10**3', 1000],
  ['3/4 or 0.75', 0.75],
  ['Answer: 12 or 15', undefined],
  ['Answer: > 5', undefined],
  ['It is ≤5.', undefined],
  ['Answer:\n> 5', 5],
  ['It is between 10 and 12.', undefined],
  ['Answer: 2031-05-01', undefined],
])('the answer of %j is %s', (text, number) => {
  expect(answerOf(text)?.value).toBe(number);
});

test.each([
  ['0.30000000000000004', '0.3', true],
  ['3', '2.9999999999999996', true],
  ['0.3', '0.3000000001', false],
  ['0', '1e-30', false],
  ['9007199254740990', '9007199254740991', false],
])('the gold %s against %s', (gold, output, pass) => {
  expect(numberCheck(gold)(output)).toMatchObject({ pass });
});

test.each([
  ['Not final: {"a":0}\nHere it is: {"a":1}', { a: 1 }],
  ['~~~json\n{"a":1}\n~~~\nand not {"a":0}', { a: 1 }],
  ['```json\n{"a":1}\n```\n{"a":0}', { a: 1 }],
  ['I use ``` here.\n```json\n{"a":1}\n```\nand not {"a":0}', { a: 1 }],
  ['{"a":1}\nThe final list ["b", ...] is left out.', { a: 1 }],
  [`{'x': 1, 'y': {"a":1}}`, null],
  ['Draft: {"a":0}\nFinal: {"a":1,', null],
])('the JSON of %j', (reply, json) => {
  expect(findJson(reply)).toEqual(json);
});

test.each([
  ['- red\n- green, dark', ['red', 'green, dark']],
  ['1. red\r\n2. green', ['red', 'green']],
  ['• red\n• green', ['red', 'green']],
  ['・赤\n・緑', ['赤', '緑']],
  ['1、红\n2、绿', ['红', '绿']],
  ['1、2', ['1', '2']],
  ['-1\n-2', ['-1', '-2']],
  ['red, green, and blue', ['red', 'green', 'blue']],
  ['{red,"dark green"}', ['red', 'dark green']],
  ['أحمر، أخضر', ['أحمر', 'أخضر']],
])('the list %j', (cell, items) => {
  expect(listIn(cell)).toEqual(items);
});

test.each(['- ', '+ ', '– ', '•', '◦ ', '・', '1) ', '1、'])('recall reads a reply whose bullet is %j', (bullet) => {
  expect(recall(['red', 'green'])(`${bullet}red\n${bullet}green`).score).toBe(1);
});

test.each([
  ['1、red、green', ['1', 'red', 'green']],
  ['- red', ['red']],
  ['999. red\n1000. green', ['red', 'green']],
])('recall finds all of the reply %j', (reply, items) => {
  expect(recall(items)(reply).score).toBe(1);
});

test.each([
  ['"oui"', '«Oui»', true],
  ["Hawai'i", 'Hawaiʻi', true],
  ['H2O', 'H₂O', true],
  ['2 1/2', '2½', true],
  ['21', '2½', false],
  ['102', '10₂', false],
])('icontains %j in %j', (value, output, pass) => {
  expect(prepareCheck('icontains', value)(output)).toMatchObject({ pass });
});

test('f1 finds the words of scripts without spaces', () => {
  const f1 = (gold, output) => overlap('f1', gold, undefined)(output).score;
  expect(f1('北京', '北京。')).toBe(1);
  expect(f1('北京', '在北京')).toBeCloseTo(0.8);
  expect(f1('北京', '上海')).toBe(0);
  expect(f1('แมว', 'ฉันรักแมว')).toBeCloseTo(0.5);
});

test.each(['答案：Ｂ', 'Answer: B is incorrect.', 'Answer: A is wrong, so B'])('%j picks B', (reply) => {
  expect(choiceAmong(undefined).measure('B')(reply).score).toBe(1);
});
