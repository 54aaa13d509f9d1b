/** The small parts that several pages share. */
import { formatMs, shorten } from '../../base/format.js';
import { formatTime } from '../../base/time-spans.js';
import type { RunOutcome, Status } from '../../model/facts/status.js';
import type { Severity } from '../../model/findings/finding.js';
import { titleOf } from '../../model/findings/report.js';
import { formatMoney, inCurrency } from '../../model/money.js';
import type { Span } from '../../views/schemas/common.js';
import type { Headline } from '../../views/schemas/finding.js';
import type { RunLine } from '../../views/schemas/run.js';
import { html, type Content, type Html } from './html.js';

export const nameOf = (name: string): string => shorten(name, 200) || '(no name)';
export const timeOf = (iso: string | null): string => formatTime(Date.parse(iso ?? ''));
export const DASH = '–';
/** A dash stands for a time that is unknown, and for no waste. */
export const durationOrDash = (ms: number | null): string => (ms ? formatMs(ms) : DASH);

export function moneyOrDash(amount: number | null, currency: string | null | undefined): string {
  const money = inCurrency(amount, currency);
  return money?.amount ? formatMoney(money) : DASH;
}

/** Charts are drawn in percentages, so that they fit any width while their text keeps its size. */
export const percent = (share: number): string =>
  `${Number((100 * Math.min(1, Math.max(0, share || 0))).toFixed(2))}%`;

/** A bar for a span, at least `minWidth` wide so that it stays visible. */
export function spanRect({ startMs, ms }: Span, totalMs: number, kind: string, minWidth = 0.004): Html {
  const width = Math.max(ms / totalMs || 0, minWidth);
  const x = Math.min(startMs / totalMs, 1 - width);
  return html`<rect class="${kind}" x="${percent(x)}" width="${percent(width)}" height="100%" />`;
}

export function meter(share: number, kind = 'plain'): Html {
  return html`<svg class="meter" aria-hidden="true">
    ${share > 0 && spanRect({ startMs: 0, ms: share }, 1, kind, 0.01)}
  </svg>`;
}

export function figures(entries: readonly (readonly [label: string, value: string])[]): Html {
  const items = entries.map(
    ([label, value]) =>
      html`<div>
        <dt>${label}</dt>
        <dd>${value}</dd>
      </div>`,
  );
  return html`<dl class="figures">${items}</dl>`;
}

/** Entries for `figures`, without those that are unknown or 0. */
export const knownFigures = (
  entries: readonly (readonly [
    label: string,
    value: number | null | undefined,
    format: (value: number) => string,
  ])[],
): [string, string][] => entries.flatMap(([label, value, format]) => (value ? [[label, format(value)]] : []));

export function byline(parts: readonly Content[]): Html {
  return html`<p class="byline">${parts.filter(Boolean).map((part) => html`<span>${part}</span>`)}</p>`;
}

export const badge = (word: Severity | RunOutcome | Status): Html =>
  html`<span class="badge ${word}">${word}</span>`;

export function headline({ severity, rule, cause }: Pick<Headline, 'severity' | 'rule' | 'cause'>): Html {
  return html`${badge(severity)} ${titleOf({ rule, cause })}`;
}

/** Says a plain "No findings" only for a run that is complete and was checked in full. */
export function verdict({ findings: [worst, ...others], unchecked, complete }: RunLine): Html {
  if (worst) return html`${headline(worst)}${others.length > 0 && ` and ${others.length} more`}`;
  if (unchecked > 0) return html`<span class="muted">Could not check everything</span>`;
  return html`<span class="muted">${complete ? 'No findings' : 'No findings so far'}</span>`;
}

/** The content alone where there is nowhere to go. */
export const linked = (address: string | undefined, content: Content): Content =>
  address === undefined ? content : html`<a href="${address}">${content}</a>`;

/** Text to paste elsewhere. The page's script gives it a button that copies it. */
export function snippet(label: string, text: string): Html {
  return html`<figure class="snippet">
    <figcaption>${label}</figcaption>
    <pre><code>${text}</code></pre>
  </figure>`;
}

export const queryName = (id: string): string =>
  id.startsWith('job-') ? `Spark job ${id.slice('job-'.length)}` : `Query ${id}`;

/** In a list, a call site's folders would push its file and line out of sight. Any other text stays as it is. */
export const withShortPath = (text: string): string =>
  text.replace(/ at \S{30,1300}\/(?=[^/]+:\d+$)/, ' at …/');
