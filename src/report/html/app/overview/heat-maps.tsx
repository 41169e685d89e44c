import type { JSX } from 'preact';
import type { Summary } from '../../../../analysis/summary.ts';
import { counted, percent, score } from '../../../../wording.ts';
import { Section } from '../parts/controls.tsx';
import { UNKNOWN } from '../parts/figures.tsx';
import { trialsLink } from '../route.ts';

const MOST_TAGS = 40;

interface Props {
  rows: string[];
  columns: { name: string; note?: string }[];
  corner?: string;
  /** `value` is from 0 to 1. */
  cell: (row: number, column: number) => { value: number; text: string; to: string } | undefined;
}

/** Lost points are what the reader looks for, so the scale runs from strong orange through none to soft blue. */
function shade(value: number): string {
  const [colour, strength] = value < 0.6 ? ['--heat-low', (0.6 - value) / 0.6] : ['--heat-high', (value - 0.6) / 0.4];
  return `color-mix(in oklab, var(${colour}) ${Math.round(strength * 100)}%, var(--muted))`;
}

export function HeatMap({ rows, columns, corner, cell }: Props): JSX.Element {
  return (
    <div class="table">
      <table class="heat">
        <thead>
          <tr>
            <td class="note">
              <span>{corner}</span>
            </td>
            {columns.map(({ name, note }) => (
              <th key={name} scope="col">
                {name.split(/(?<=_)/).flatMap((part) => [part, <wbr key={part} />])}
                {note && <small>{note}</small>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((label, row) => (
            <tr key={label}>
              <th scope="row">
                <span>{label}</span>
              </th>
              {columns.map(({ name }, column) => {
                const found = cell(row, column);
                return (
                  <td key={name}>
                    {found ? (
                      <a href={found.to} style={{ background: shade(found.value) }}>
                        {found.text}
                      </a>
                    ) : (
                      UNKNOWN
                    )}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function CriteriaMap({ summary: { harnesses, criteria, run } }: { summary: Summary }): JSX.Element | null {
  if (criteria.length < 2) return null;
  return (
    <Section title="Where points are lost" note="Mean score by criterion. A cell opens the trials that missed it.">
      <HeatMap
        rows={harnesses.map(({ id }) => id)}
        columns={criteria.map(({ name, weight }) => ({ name, note: percent(weight) }))}
        cell={(row, column) => {
          const [harness, criterion] = [harnesses[row], criteria[column]?.name ?? ''];
          const value = harness?.criteria[criterion];
          if (typeof value !== 'number') return undefined;
          return { value, text: value.toFixed(2), to: trialsLink(run, { harness: harness?.id, criterion }) };
        }}
      />
    </Section>
  );
}

export function TagMap({ summary: { harnesses, tags, scale, run } }: { summary: Summary }): JSX.Element | null {
  if (!tags.length) return null;
  const shown = tags.length > MOST_TAGS ? tags.toSorted((a, b) => b.cases - a.cases).slice(0, MOST_TAGS) : tags;
  return (
    <Section
      title="Quality by tag"
      note={shown !== tags && `The ${MOST_TAGS} commonest of ${counted(tags.length, 'tag')}.`}
    >
      <HeatMap
        rows={harnesses.map(({ id }) => id)}
        columns={shown.map(({ tag, cases }) => ({ name: tag, note: counted(cases, 'case') }))}
        cell={(row, column) => {
          const [harness, tag] = [harnesses[row]?.id ?? '', shown[column]];
          const value = tag?.quality[harness]?.mean;
          if (value === undefined) return undefined;
          return { value, text: score(value, scale), to: trialsLink(run, { harness, tag: tag?.tag }) };
        }}
      />
    </Section>
  );
}
