// `is-xml` and `contains-xml`.
import type { XmlElement } from '@rgrove/parse-xml';
import { asText } from '../language/json.ts';
import { itemsOf } from '../language/list.ts';
import type { TextCheck } from '../plan/rubric.ts';
import { messageOf } from '../system/errors.ts';

const TAG = /<(\/?)([\p{L}_][\p{L}\p{N}_:.-]*)(?=[\s/>])(?:[^<>"']|"[^<"]*"|'[^<']*')*>/gu;

/** The outermost stretches of a text that run from a tag to the one that closes it. */
function elementsIn(text: string): string[] {
  const open = new Map<string, number[]>();
  const spans: [number, number][] = [];
  for (const { 0: tag, 1: closes, 2: name = '', index } of text.matchAll(TAG)) {
    if (!open.has(name)) open.set(name, []);
    const starts = open.get(name) as number[];
    if (!closes) starts.push(index);
    const start = closes || tag.endsWith('/>') ? starts.pop() : undefined;
    if (start === undefined) continue;
    while ((spans.at(-1)?.[0] ?? -1) > start) spans.pop();
    spans.push([start, index + tag.length]);
  }
  return spans.map((span) => text.slice(...span));
}

function has(element: XmlElement, [name, ...rest]: string[]): boolean {
  if (element.name !== name) return false;
  return (
    rest.length === 0 || element.children.some((child) => child.type === 'element' && has(child as XmlElement, rest))
  );
}

/** `value` lists the elements that must be there, each as a path from the root, such as `order.total`. */
export function xmlCheck(isWhole: boolean, value: unknown): TextCheck {
  const paths = itemsOf(value).map(asText);
  return async (output) => {
    const { parseXml } = await import('@rgrove/parse-xml');
    let reason = 'contains no XML';
    for (const text of isWhole ? [output.trim()] : elementsIn(output)) {
      let root: XmlElement;
      try {
        root = parseXml(text).root as XmlElement;
      } catch (error) {
        reason = `${isWhole ? 'is not XML' : 'its XML is not well formed'}: ${messageOf(error).split('\n')[0]}`;
        continue;
      }
      const lacking = paths.filter((path) => !has(root, path.split('.')));
      if (lacking.length === 0) return { pass: true, reason: 'has valid XML' };
      reason = `its XML lacks ${lacking.join(', ')}`;
    }
    return { pass: false, reason };
  };
}
