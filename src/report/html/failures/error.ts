import { shorten } from '../../../base/format.js';
import { errorLineOf } from '../../../spark/events/error-line.js';
import type { QuotedError } from '../../../views/schemas/failures.js';
import { html, type Content, type Html } from '../html.js';
import { snippet } from '../parts.js';

const MAX_LINE_LENGTH = 400;

/** The root error's line, and the whole text folded. */
export function errorText(error: string): Content {
  return rootError({ message: shorten(errorLineOf(error), MAX_LINE_LENGTH), text: error });
}

export function rootError({ message, text }: QuotedError): Html {
  return html`<div class="root-error">
    <pre><code>${message}</code></pre>
    ${text.trim() !== message.trim() && folded('The whole error', text)}
  </div>`;
}

export function folded(label: Content, text: string): Html {
  return html`<details>
    <summary>${label}</summary>
    ${snippet('Error', text)}
  </details>`;
}

/** A line up to this long is shown whole, and wraps. */
const MAX_UNFOLDED_LENGTH = 200;

/** For a list: one line, which opens to the whole text. */
export function errorLine(error: QuotedError | null): Content {
  if (!error) return false;
  const line = html`<code>${error.message}</code>`;
  const isWhole = error.text.trim() === error.message && error.message.length <= MAX_UNFOLDED_LENGTH;
  return html`<div class="error-line">${isWhole ? line : folded(line, error.text)}</div>`;
}
