import { createHash } from 'node:crypto';
import { shorten } from '../../base/format.js';
import { html, type Content } from './html.js';
import type { Links } from './links.js';
import { STYLESHEET } from './stylesheet.js';

/** Lets nothing load or run. Only our own stylesheet applies, so `style` attributes have no effect. */
export const CONTENT_POLICY = [
  "default-src 'none'",
  `style-src 'sha256-${createHash('sha256').update(STYLESHEET).digest('base64')}'`,
  "base-uri 'none'",
  "form-action 'self'",
].join('; ');

/** Every page starts with this, which is how `report` recognizes a file that it may replace. */
export const PAGE_START = '<!doctype html><html lang="en"><head><meta charset="utf-8">';

interface Frame {
  readonly title: string;
  /** Absent in a report file, which has no server to link to. */
  readonly links?: Links;
  /** The address of the same data as JSON. */
  readonly json?: string;
}

export function page({ title, links, json }: Frame, main: Content): string {
  const head = html`<meta http-equiv="Content-Security-Policy" content="${CONTENT_POLICY}" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>${shorten(title, 100)} · shufflewatch</title>`;
  const body = html`<body>
    <nav class="site">
      ${links ? html`<a class="brand" href="${links.overview()}">shufflewatch</a>` : html`<span class="brand">shufflewatch</span>`}
      ${json !== undefined && html`<a href="${json}">JSON</a>`}
    </nav>
    <main>${main}</main>
  </body>`;
  return `${PAGE_START}${head.toString()}<style>${STYLESHEET}</style></head>${body.toString()}</html>`;
}

export function errorPage(title: string, message: string, links: Links): string {
  return page(
    { title, links },
    html`<h1>${title}</h1>
      <p>${shorten(message, 500)}</p>`,
  );
}
