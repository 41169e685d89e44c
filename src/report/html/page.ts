import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Embedded } from './data.ts';

/** The build puts these beside the bundled program. */
const asset = (name: string): string => readFileSync(new URL(name, import.meta.url), 'utf8');

const escaped = (text: string): string => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path d="M1 8h14" stroke="#7aa9ff" stroke-width="3"/><circle cx="8" cy="8" r="4" fill="#1f5bd8"/></svg>`;

/** The whole page. With data it is a report that loads nothing; without, it asks the server that sent it. */
export function pageOf(embedded?: Embedded): string {
  const script = asset('page.js');
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'`,
    "style-src 'unsafe-inline'",
    'img-src data:',
    `connect-src ${embedded ? "'none'" : "'self'"}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  const summary = embedded?.run.summary;
  // With no `<` in it, no text can end the element that holds it.
  const data = embedded && JSON.stringify(embedded).replaceAll('<', '\\u003c');
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${summary ? `${escaped(summary.name)} · ` : ''}harnessbench</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${asset('page.css')}</style>
<body>
<noscript><main><p>${escaped(summary?.verdict ?? '')}</p><p>The tables and charts need JavaScript.</p></main></noscript>
<div id="page"></div>
${data ? `<script type="application/json" id="data">${data}</script>` : ''}
<script>${script}</script>
</html>
`;
}
