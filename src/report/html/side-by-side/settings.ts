import { plural, shorten } from '../../../base/format.js';
import type { SettingChange } from '../../../model/comparison.js';
import type { SideBySide } from '../../../views/schemas/pages/side-by-side.js';
import { html, type Content, type Html } from '../html.js';

const MAX_VALUE_LENGTH = 300;
/** More settings are folded away. */
const SETTINGS_IN_VIEW = 8;

export function settings({ settings: changes }: SideBySide): Html {
  const rest = changes.slice(SETTINGS_IN_VIEW);
  return html`<h2 id="settings">Settings</h2>
    ${settingList(changes.slice(0, SETTINGS_IN_VIEW)) || html`<p class="muted">None changed for the run as a whole.</p>`}
    ${
      rest.length > 0 &&
      html`<details>
        <summary>${plural(rest.length, 'more setting')}</summary>
        ${settingList(rest)}
      </details>`
    }`;
}

export function settingList(changes: readonly SettingChange[]): Content {
  const valueOf = (value: string | null): Html =>
    value === null
      ? html`<span class="muted">unset</span>`
      : html`<code>${shorten(value, MAX_VALUE_LENGTH) || '""'}</code>`;
  const items = changes.map(
    ({ key, before, after }) =>
      html`<li>
        <code class="muted">${shorten(key, MAX_VALUE_LENGTH)}</code
        ><span>${valueOf(before)} → ${valueOf(after)}</span>
      </li>`,
  );
  return (
    changes.length > 0 &&
    html`<ul class="settings">
      ${items}
    </ul>`
  );
}
