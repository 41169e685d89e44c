import type { ComponentChildren, JSX } from 'preact';

export type Option = [value: string, label: string];

interface ChoiceProps {
  label: string;
  value: string | undefined;
  options: Option[];
  onChange: (value: string) => void;
}

export const asOptions = (values: Iterable<string>): Option[] => Array.from(values, (value) => [value, value]);

export function Select({ label, value = '', options, onChange }: ChoiceProps): JSX.Element {
  return (
    <label class="field">
      <span>{label}</span>
      <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Switch({ label, value, options, onChange }: ChoiceProps): JSX.Element {
  return (
    <fieldset class="switch" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}

interface SearchProps {
  label: string;
  value: string | undefined;
  onSearch: (text: string) => void;
}

export function Search({ label, value, onSearch }: SearchProps): JSX.Element {
  return (
    <label class="field wide">
      <span>{label}</span>
      <input type="search" defaultValue={value} onInput={(event) => onSearch(event.currentTarget.value)} />
    </label>
  );
}

interface SectionProps {
  title: string;
  note?: ComponentChildren;
  action?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, note, action, children }: SectionProps): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {action}
        {note && <p class="note">{note}</p>}
      </header>
      {children}
    </section>
  );
}

interface TableProps {
  /** A heading that starts with `#` is of a column of numbers. */
  columns: (string | false)[];
  class?: string;
  children: ComponentChildren;
}

export function Table({ columns, children, class: kind }: TableProps): JSX.Element {
  return (
    <div class="scroll">
      <table class={kind}>
        <thead>
          <tr>
            {columns.map(
              (column) =>
                column !== false && (
                  <th key={column} scope="col" class={column.startsWith('#') ? 'num' : undefined}>
                    {column.replace(/^#/, '')}
                  </th>
                ),
            )}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export type Tone = 'good' | 'bad' | 'plain';

export function Badge({ tone = 'plain', children }: { tone?: Tone; children: ComponentChildren }): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

interface TileProps {
  label: string;
  value: ComponentChildren;
  children?: ComponentChildren;
}

export function Tile({ label, value, children }: TileProps): JSX.Element {
  return (
    <div class="tile">
      <dt>{label}</dt>
      <dd class="figure">{value}</dd>
      {children && <dd class="note">{children}</dd>}
    </div>
  );
}

/** Sets the names apart, since one such as `both` reads as a word of the sentence. A single letter is left alone. */
function withNames(text: string, names: string[]): ComponentChildren {
  const wanted = names.filter((name) => !/^[a-z]$/.test(name)).sort((a, b) => b.length - a.length);
  if (!wanted.length) return text;
  const any = wanted.map((name) => name.replace(/[^\w]/g, '\\$&')).join('|');
  return text
    .split(new RegExp(`(?<![\\w-])(${any})(?![\\w[-])`))
    .map((part, index) => (index % 2 ? <b key={index}>{part}</b> : part));
}

/** One of our own messages, with `quoted` words set as code. */
export function Prose({ text, names = [] }: { text: string; names?: string[] }): JSX.Element {
  return (
    <>
      {text
        .split(/`([^`\n]+)`/)
        .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : withNames(part, names)))}
    </>
  );
}
