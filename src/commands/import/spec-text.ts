// A spec as the text of its file.
import { Document, isCollection, isScalar, visit } from 'yaml';
import { yamlOf } from '../../language/yaml.ts';
import type { Fields, Note } from './source.ts';

const MOST_NOTES_LISTED = 20;
const LONGEST_LINE = 90;

export const describeNote = ({ at, message }: Note): string => `${at.file}${at.line ? `:${at.line}` : ''}: ${message}`;

export function headerOf(notes: Note[]): string {
  const lost = notes
    .filter(({ kind }) => kind === 'lost')
    .map((note) => `#   ${describeNote(note).replace(/\s+/g, ' ')}\n`);
  const more =
    lost.length > MOST_NOTES_LISTED
      ? `#   and ${lost.length - MOST_NOTES_LISTED} more. \`import\` prints them all.\n`
      : '';
  return `# Imported from promptfoo.${lost.length > 0 ? ' These parts did not come over:' : ''}\n${lost.slice(0, MOST_NOTES_LISTED).join('')}${more}`;
}

/** Small maps and lists stay on one line, and a long criterion that several rubrics have is written once. */
export function asYaml(spec: Fields): string {
  const criteria = new Map<string, unknown>();
  const shared = JSON.parse(JSON.stringify(spec), (key, value) => {
    if (key !== 'criteria' || typeof value !== 'object' || value === null) return value;
    for (const [name, criterion] of Object.entries(value)) {
      const text = JSON.stringify(criterion);
      if (text.length > LONGEST_LINE) value[name] = criteria.get(text) ?? criteria.set(text, criterion).get(text);
    }
    return value;
  });
  const document = new Document(shared, { anchorPrefix: 'check' });
  visit(document, {
    Collection(_, node, ancestors) {
      const isShallow = ancestors.filter(isCollection).length < 2;
      const text = isShallow ? '\\n' : String(node);
      node.flow = text.length <= LONGEST_LINE && !text.includes('\\n') && !text.includes('"criteria"');
    },
    Pair(index, pair, ancestors) {
      if (ancestors.length === 2 && index !== 0 && isScalar(pair.key) && isCollection(pair.value))
        pair.key.spaceBefore = true;
    },
  });
  return yamlOf(document);
}
