import { shorten } from '../../../base/format.js';
import type { Problem } from '../../../views/schemas/finding.js';
import type { RunContext } from '../../../views/schemas/pages/run-lists.js';
import { html, type Html } from '../html.js';
import { DASH, headline, linked } from '../parts.js';
import { placeOf } from '../run/finding-card.js';
import type { RunLinks } from '../run-links.js';
import { table } from '../table.js';
import { costText, timeColumn } from './columns.js';

export function problemTable(problems: readonly Problem[], { price }: RunContext, links: RunLinks): Html {
  const about = (problem: Problem): Html =>
    html`${linked(links.finding(problem.fingerprint), headline(problem))}
      <p>${shorten(problem.summary, 400)}</p>
      <p class="caption">${placeOf(problem, links)}</p>`;
  return table(
    problems,
    [
      { title: 'Problem', kind: 'wide', cell: about },
      {
        title: 'A fix saves in core time',
        kind: 'number',
        cell: ({ cost }) => (cost?.coreMs ? costText(cost.coreMs, price) : DASH),
      },
      timeColumn('Of the run', undefined, ({ cost }) => cost?.wallMs),
    ],
    { label: 'Findings', sortLink: () => undefined },
  );
}
