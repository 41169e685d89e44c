import { stripVTControlCharacters } from 'node:util';

/** Control characters but for tab and line feed, and the marks that reorder the text after them. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** A user's or a model's text, with nothing in it that a terminal would act on. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(UNPRINTABLE, '');
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, ' ').trim();
}
