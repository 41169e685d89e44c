import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { delimiter, extname, join } from 'node:path';

const BROWSERS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const TYPES = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
};

export async function launchBrowser() {
  const { chromium } = await import('playwright-core').catch(() => {
    throw new Error('Playwright is missing: npm install playwright-core');
  });
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => BROWSERS.map((name) => join(folder, name)));
  const executablePath = (process.env.CHROME_PATH ? [process.env.CHROME_PATH] : onPath).find(existsSync);
  if (!executablePath) {
    throw new Error('The sandbox sees no Chromium. Install it, or set CHROME_PATH and add its folder to `mounts`.');
  }
  return chromium.launch({ executablePath });
}

/** An HTTP handler for the files of the current folder. Parsing the URL has removed any `..`. */
export async function serveFile(request, response) {
  const { pathname } = new URL(request.url, 'http://app');
  const path = join('.', pathname === '/' ? 'index.html' : pathname);
  const content = await readFile(path).catch(() => undefined);
  response.writeHead(content ? 200 : 404, { 'content-type': TYPES[extname(path)] ?? 'text/plain' }).end(content);
}
