import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { shorten } from '../../base/format.js';
import { html, type Content } from './html.js';
import type { Links } from './links.js';

/** The build bundles these from `report/browser`. Each page carries both, so that a saved page is whole. */
const bundled = (name: string): string => readFileSync(createRequire(import.meta.url).resolve(name), 'utf8');
const [STYLESHEET, SCRIPT] = [bundled('#page-style'), bundled('#page-script')];

const hashOf = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** Lets nothing load. Only our own script runs and only our own stylesheet applies, so `style` attributes have no effect. */
export const CONTENT_POLICY = [
  "default-src 'none'",
  `style-src ${hashOf(STYLESHEET)}`,
  `script-src ${hashOf(SCRIPT)}`,
  "require-trusted-types-for 'script'",
  "base-uri 'none'",
  "form-action 'self'",
].join('; ');

/** Every page starts with this, which is how `report` recognizes a file that it may replace. */
export const PAGE_START = '<!doctype html><html lang="en"><head><meta charset="utf-8">';

interface Frame {
  readonly title: string;
  /** Absent in a report file, which has no server to link to. */
  readonly links?: Links;
  /** The pages between the overview and this one. */
  readonly trail?: readonly (readonly [name: string, address: string])[];
  /** The address of the same data as JSON. */
  readonly json?: string;
}

export function page({ title, links, trail = [], json }: Frame, main: Content): string {
  const head = html`<meta http-equiv="Content-Security-Policy" content="${CONTENT_POLICY}" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>${shorten(title, 100)} · shufflewatch</title>`;
  const body = html`<nav class="site" aria-label="Site">
      ${links ? html`<a class="brand" href="${links.overview()}">shufflewatch</a>` : html`<span class="brand">shufflewatch</span>`}
      ${trail.map(([name, address]) => html`<span class="muted" aria-hidden="true">/</span><a href="${address}">${name}</a>`)}
      ${json !== undefined && html`<a class="json" href="${json}">JSON</a>`}
    </nav>
    <main>${main}</main>`;
  return `${PAGE_START}${head.toString()}<style>${STYLESHEET}</style></head><body>${body.toString()}<script>${SCRIPT}</script></body></html>`;
}

export function errorPage(title: string, message: string, links: Links): string {
  return page(
    { title, links },
    html`<h1>${title}</h1>
      <p>${shorten(message, 500)}</p>`,
  );
}
