import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

export function findChromium(): string {
  const onPath = (process.env.PATH ?? '').split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const found = process.env.CHROME_PATH ?? onPath.find(existsSync);
  if (!found) throw new Error('This needs Chromium. Put it on PATH, or name it in CHROME_PATH.');
  return found;
}
