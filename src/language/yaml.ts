import { type Document, Scalar, visit } from 'yaml';

/**
 * A document as YAML that reads back the same. Left to itself, the library changes a text that is white space alone,
 * and a line of one space in a quoted text that it spreads over several lines.
 */
export function yamlOf(document: Document): string {
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && /^\s+$/.test(node.value)) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document.toString({ lineWidth: 0, doubleQuotedMinMultiLineLength: Infinity });
}
