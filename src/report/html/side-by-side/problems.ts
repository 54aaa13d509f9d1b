/** The problems that came, those that went, and those that stayed. */
import { formatCount, shorten } from '../../../base/format.js';
import { describeOrigin } from '../../../model/findings/place.js';
import { titleOf } from '../../../model/findings/report.js';
import type { ProblemPair, SideBySide } from '../../../views/schemas/pages/side-by-side.js';
import { priced, wasteText } from '../../changes.js';
import { html, type Content, type Html } from '../html.js';
import { badge, byline, linked } from '../parts.js';
import type { DiffLinks } from './links.js';

const MAX_SUMMARY_LENGTH = 500;

const GROUPS = [
  { name: 'new', title: 'New in the second run', run: 'after' },
  { name: 'gone', title: 'Gone from the second run', run: 'before' },
  { name: 'kept', title: 'In both runs', run: 'after' },
] as const;

export function problems(runs: SideBySide, links: DiffLinks): Html {
  const groups = GROUPS.filter(({ name }) => runs.problems[name].count > 0).map(({ name, title, run }) => {
    const { count, shown } = runs.problems[name];
    return html`<h3>${title}</h3>
      ${name === 'gone' && doubt(runs)}
      <ul class="problem-changes ${name}">
        ${shown.map((pair) => problem(pair, runs, links))}
      </ul>
      ${count > shown.length && html`<p class="caption">These are the ${shown.length} largest of ${formatCount(count)}. ${linked(links[run].list('findings'), `All problems of the ${run === 'before' ? 'first' : 'second'} run`)}</p>`}`;
  });
  return html`<h2 id="problems">Problems</h2>
    ${groups.length > 0 ? groups : html`<p class="muted">None was found in either run.</p>`}`;
}

/** A problem also goes missing where the run never got that far, or where its rule could not look. */
function doubt({ after: { outcome, complete, unchecked } }: SideBySide): Content {
  const isSure = outcome === 'succeeded' && complete && unchecked === 0;
  return (
    !isSure &&
    html`<p class="caption">
      The second run did not finish or could not be checked in full, so these may not be fixed.
    </p>`
  );
}

function problem({ before, after }: ProblemPair, runs: SideBySide, links: DiffLinks): Content {
  const latest = after ?? before;
  if (!latest) return null;
  const pair = {
    before: before && priced(before, runs.before.price),
    after: after && priced(after, runs.after.price),
  };
  const waste = wasteText({ pair, latest });
  return html`<li>
    ${before && after && before.severity !== after.severity && html`${badge(before.severity)} → `}${badge(latest.severity)}
    <b>${linked(links[after ? 'after' : 'before'].finding(latest.fingerprint), titleOf(latest))}</b>
    <p>${shorten(latest.summary, MAX_SUMMARY_LENGTH)}</p>
    ${byline([waste && `${after ? 'wastes' : 'wasted'} ${waste}`, ...describeOrigin(latest.place)])}
  </li>`;
}
