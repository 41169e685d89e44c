// What a list shows of a case whose dataset gave it no id, so that its id is a digest.
import { asText, type JsonObject } from '../language/json.ts';
import { shortened, singleSpaced } from '../text/wording.ts';

const DIGEST = /^[\w-]{22}(~\d+)?$/;
const LONGEST = 60;

/** The start of the case's fields, the shortest first, since a question tells more than its long context. */
export function caseLabel(id: string, read: () => JsonObject | undefined): string | undefined {
  const fields = DIGEST.test(id) ? read() : undefined;
  if (!fields || 'id' in fields) return undefined;
  const { tags, ...own } = fields;
  const texts = Object.values(own).map(asText).filter(Boolean);
  const start = texts.sort((a, b) => a.length - b.length).map((text) => text.slice(0, 4 * LONGEST));
  return shortened(singleSpaced(start.join(' · ')).trim(), LONGEST) || undefined;
}
