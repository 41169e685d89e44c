// How many input tokens an image or a PDF takes, by the rule that its model's vendor publishes.
import { isRecord } from '../../language/json.ts';
import { catalogKeyOf } from '../catalog/traits.ts';
import type { Model, ModelRequest } from '../types.ts';
import { type Attachment, attachmentsOf, hasAttachments } from './attachment.ts';

/** The two are equal where the rule is exact. */
export interface TokenRange {
  least: number;
  most: number;
}

type Size = [width: number, height: number];

interface Rule {
  image(size: Size, detail?: string): TokenRange;
  /** Where a PDF's page has a fixed price. Any other is billed as its picture and its text. */
  page?: TokenRange;
}

const exactly = (tokens: number): TokenRange => ({ least: tokens, most: tokens });
const scaled = ([width, height]: Size, scale: number): Size =>
  scale >= 1 ? [width, height] : [Math.max(1, Math.round(width * scale)), Math.max(1, Math.round(height * scale))];
const squaresIn = ([width, height]: Size, side: number): number => Math.ceil(width / side) * Math.ceil(height / side);

/** Claude: a token for each square of 28 pixels, in the largest copy that is within both limits. */
function claude(longestSide: number, mostTokens: number): Rule {
  return {
    image(size) {
      const long = Math.max(...size);
      let side = Math.min(long, longestSide);
      while (squaresIn(scaled(size, side / long), 28) > mostTokens) side--;
      return exactly(squaresIn(scaled(size, side / long), 28));
    },
  };
}

/** OpenAI's newer models: squares of 32 pixels, times a factor. A large image shrinks to whole squares. */
function patches(longestSide: number, mostPatches: number, factor: number): Rule {
  return {
    image(given, detail) {
      let size = scaled(given, longestSide / Math.max(...given));
      if (squaresIn(size, 32) > mostPatches) {
        const shrink = Math.sqrt((32 * 32 * mostPatches) / (size[0] * size[1]));
        const fits = size.map((side) => (Math.max(1, Math.floor((side * shrink) / 32)) * 32) / side);
        size = scaled(size, Math.min(...fits));
      }
      const count = Math.min(squaresIn(size, 32), mostPatches);
      // Whether a model heeds `image_detail` differs, so the default stays the upper bound.
      const fewest = { low: squaresIn(scaled(given, 512 / Math.max(...given)), 32), high: 2500 }[detail ?? ''] ?? count;
      return { least: Math.ceil(Math.min(fewest, count) * factor), most: Math.ceil(count * factor) };
    },
  };
}

/** OpenAI's older models: tiles of 512 pixels, once the long side is within 2,048 and the short one within 768. */
function tiles(base: number, perTile: number): Rule {
  return {
    image(size, detail) {
      if (detail === 'low') return exactly(base);
      const fitted = scaled(size, Math.min(2048 / Math.max(...size), 768 / Math.min(...size)));
      return exactly(base + perTile * squaresIn(fitted, 512));
    },
  };
}

const flat = (image: number, page: number): Rule => ({ image: () => exactly(image), page: exactly(page) });

/** Text is counted by the page, since only the vendor knows what it will extract. This is Anthropic's figure for a full one. */
const MOST_PAGE_TEXT = 3000;

const GEMINI_2: Rule = {
  image(size) {
    if (Math.max(...size) <= 384) return exactly(258);
    return exactly(258 * squaresIn(size, Math.min(768, Math.max(256, Math.floor(Math.min(...size) / 1.5)))));
  },
  page: { least: 258, most: 258 + MOST_PAGE_TEXT },
};

/** By `generationConfig.mediaResolution` in `extra`. */
const GEMINI_RESOLUTIONS = new Map<unknown, Rule>([
  ['MEDIA_RESOLUTION_LOW', flat(280, 280)],
  ['MEDIA_RESOLUTION_MEDIUM', flat(560, 560)],
  ['MEDIA_RESOLUTION_HIGH', flat(1120, 1120)],
]);
const GEMINI = flat(1120, 560);

/** Open models range from one small tile to Qwen's token for each square of 28 pixels. */
const UNKNOWN: Rule = {
  image: (size) => ({ least: 64, most: Math.min(Math.max(squaresIn(size, 28), 2048), 16_384) }),
};

/** The first that matches counts. */
const RULES: [RegExp, Rule][] = [
  [/^anthropic:claude-(3|\w+-4(-[0-6])?(-\d{8}|$))/, claude(1568, 1568)],
  [/^anthropic:/, claude(2576, 4784)],
  [/^openai:(ft:)?gpt-4o-mini/, tiles(2833, 5667)],
  [/^openai:(ft:)?gpt-(4\.1|5)-mini/, patches(2048, 1536, 1.62)],
  [/^openai:(ft:)?gpt-(4\.1|5)-nano/, patches(2048, 1536, 2.46)],
  [/^openai:(ft:)?o4-mini/, patches(2048, 1536, 1.72)],
  [/^openai:(ft:)?(chat)?gpt-4/, tiles(85, 170)],
  [/^openai:o[13]/, tiles(75, 150)],
  [/^openai:gpt-5(\.1)?(-|$)/, tiles(70, 140)],
  [/^openai:gpt-5\.[2-4]/, patches(2048, 2500, 1.2)],
  [/^openai:gpt-5\.5/, patches(6000, 10_000, 1.2)],
  [/^openai:gpt-[5-9]/, patches(65_535, 30_000, 1.2)],
  [/^google:gemini-[12]\./, GEMINI_2],
  [/^google:/, GEMINI],
];

/** No vendor says how large it draws a page. These are A4 at 72 and at 200 dots an inch. */
const PAGE: Record<keyof TokenRange, Size> = { least: [595, 842], most: [1654, 2339] };

function ruleOf(model: Model, { sampling }: ModelRequest): Rule {
  const key = catalogKeyOf(model) ?? '';
  const rule = RULES.find(([pattern]) => pattern.test(key))?.[1] ?? UNKNOWN;
  const config = sampling?.extra?.generationConfig;
  return (rule === GEMINI && isRecord(config) && GEMINI_RESOLUTIONS.get(config.mediaResolution)) || rule;
}

function tokensOf({ width = 0, height = 0, pages }: Attachment, { image, page }: Rule, detail?: string): TokenRange {
  if (pages === undefined) return image([width, height], detail);
  const { least, most } = page ?? { least: image(PAGE.least).least, most: image(PAGE.most).most + MOST_PAGE_TEXT };
  return { least: pages * least, most: pages * most };
}

/** The input tokens of all the request's attachments together. */
export function attachmentTokens(model: Model, request: ModelRequest): TokenRange {
  const total = exactly(0);
  if (!hasAttachments(request)) return total;
  const rule = ruleOf(model, request);
  for (const attachment of attachmentsOf(request)) {
    const { least, most } = tokensOf(attachment, rule, request.sampling?.image_detail);
    total.least += least;
    total.most += most;
  }
  return total;
}
