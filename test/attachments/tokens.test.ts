import fc from 'fast-check';
import { expect, test } from 'vitest';
import { attachmentTokens } from '../../src/models/attachments/tokens.ts';
import { modelOf } from '../models/support.ts';
import { attachmentOf, fixture, PDF } from './support.ts';

const tokens = (id, file, sampling) =>
  attachmentTokens(modelOf(id), { messages: [{ role: 'user', content: '', attachments: [file] }], sampling });

// Most are the examples that the vendors work out in their guides.
test.each([
  ['anthropic:claude-haiku-5-5', 1000, 1000, 1296],
  ['anthropic:claude-haiku-5-5', 1920, 1080, 2691],
  ['anthropic:claude-opus-4-7', 3840, 2160, 4784],
  ['bedrock:eu.anthropic.claude-sonnet-4-6', 1920, 1080, 1560],
  ['vertex:claude-sonnet-4@20250514', 1920, 1080, 1560],
  ['openai:gpt-4o', 1024, 1024, 765],
  ['openai:gpt-4o', 2048, 4096, 1105],
  ['openai:gpt-4.1-mini', 1800, 2400, Math.ceil(1452 * 1.62)],
  ['openrouter:openai/gpt-6-luna', 1024, 1024, Math.ceil(1024 * 1.2)],
  ['google:gemini-2.5-flash', 384, 300, 258],
  ['google:gemini-2.5-flash', 960, 540, 6 * 258],
  ['google:gemini-3.5-flash', 4000, 3000, 1120],
])('%s counts %i × %i as %i', (id, width, height, count) => {
  expect(tokens(id, { width, height })).toEqual({ least: count, most: count });
});

test('a PDF counts by its pages', async () => {
  const pdf = await attachmentOf(PDF);
  expect(tokens('google:gemini-3.5-flash', pdf)).toEqual({ least: 3 * 560, most: 3 * 560 });
  const extra = { generationConfig: { mediaResolution: 'MEDIA_RESOLUTION_LOW' } };
  expect(tokens('google:gemini-3.5-flash', pdf, { extra }).most).toBe(3 * 280);
  expect(tokens('openai:gpt-4o', pdf)).toEqual({ least: 3 * 765, most: 3 * (1105 + 3000) });
});

test('no shape of image goes past its model’s ceiling', () => {
  const side = fc.integer({ min: 1, max: 20_000 });
  const ceilings = { 'anthropic:claude-haiku-5-5': 4784, 'openai:gpt-5.4': 3000, 'openai:gpt-4o': 85 + 8 * 170 };
  const holds = (width, height) =>
    Object.entries(ceilings).every(([id, ceiling]) => {
      const { most } = tokens(id, { width, height });
      return most > 0 && most <= ceiling;
    });
  fc.assert(fc.property(side, side, holds), { seed: 1 });
});

test('a file is known by its bytes', async () => {
  for (const [name, type] of [
    ['red.jpg', 'jpeg'],
    ['red.gif', 'gif'],
    ['red.webp', 'webp'],
  ])
    expect(await attachmentOf(fixture(name))).toMatchObject({ type: `image/${type}`, width: 40, height: 30 });
  await expect(attachmentOf(fixture('locked.pdf'))).rejects.toThrow('needs a password');
  await expect(attachmentOf(PDF.subarray(0, 100))).rejects.toThrow('is damaged');
  await expect(attachmentOf(fixture('red.jpg').subarray(0, 30))).rejects.toThrow('is damaged');
});

test('`image_detail: low` is a fixed price on tiles, and only lowers the least on patches', () => {
  const file = { width: 1024, height: 1024 };
  expect(tokens('openai:gpt-4o', file, { image_detail: 'low' })).toEqual({ least: 85, most: 85 });
  expect(tokens('openai:gpt-5.4', file, { image_detail: 'low' })).toEqual({ least: 308, most: 1229 });
});
