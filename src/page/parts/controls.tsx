import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';

export type Option = [value: string, label: string];

export interface ChoiceProps {
  label: string;
  value: string | undefined;
  options: Option[];
  onChange: (value: string) => void;
}

export const asOptions = (values: Iterable<string>): Option[] => Array.from(values, (value) => [value, value]);

export function Select({ label, value = '', options, onChange }: ChoiceProps): JSX.Element {
  return (
    <label>
      {label}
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

interface SearchProps {
  label: string;
  value: string | undefined;
  onSearch: (text: string) => void;
}

export function Search({ label, value, onSearch }: SearchProps): JSX.Element {
  return (
    <label class="wide">
      {label}
      <input type="search" value={value ?? ''} onInput={(event) => onSearch(event.currentTarget.value)} />
    </label>
  );
}

interface CardProps {
  title: string;
  note?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, note, children }: CardProps): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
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
    <div class="table">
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

type BadgeTone = 'good' | 'bad' | 'plain';

const VARIANTS = { good: 'success', bad: 'warning', plain: 'secondary' } as const;

interface ToneProps {
  tone?: BadgeTone;
  children: ComponentChildren;
}

export function Badge({ tone = 'plain', children }: ToneProps): JSX.Element {
  return (
    <span class="badge" data-variant={VARIANTS[tone]}>
      {children}
    </span>
  );
}

export function Notice({ tone, children }: ToneProps): JSX.Element {
  return (
    <div role="alert" data-variant={tone && VARIANTS[tone]}>
      <p>{children}</p>
    </div>
  );
}

export function Button(props: JSX.IntrinsicElements['button']): JSX.Element {
  return <button type="button" class="outline" {...props} />;
}

interface FoldProps {
  summary: ComponentChildren;
  open?: boolean;
  class?: string;
  children: ComponentChildren;
}

/** Its content is drawn only while it is open: a trial can have hundreds of long texts. */
export function Fold({ summary, open: atFirst = false, class: kind, children }: FoldProps): JSX.Element {
  const [open, setOpen] = useState(atFirst);
  return (
    <details class={kind} open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {open && children}
    </details>
  );
}

interface TileProps {
  label: string;
  value: ComponentChildren;
  /** Has room for a long note. */
  wide?: boolean;
  children?: ComponentChildren;
}

export function Tile({ label, value, wide, children }: TileProps): JSX.Element {
  return (
    <div class={wide ? 'tile wide' : 'tile'}>
      <dt>{label}</dt>
      <dd class="figure">{value}</dd>
      {children && <dd class="note">{children}</dd>}
    </div>
  );
}

/** One of our own messages, with `quoted` words set as code. */
export function Prose({ text }: { text: string }): JSX.Element {
  return <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}
