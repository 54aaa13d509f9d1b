import { titleOf } from '../../../model/findings/report.js';
import type { ProblemPage } from '../../../views/schemas/pages/run-parts.js';
import { html } from '../html.js';
import type { Links } from '../links.js';
import { queryTable } from '../lists/queries.js';
import { shortened } from '../lists/shortened.js';
import { findingCard } from '../run/finding-card.js';
import { partPage } from '../run/frame.js';
import { RunLinks } from '../run-links.js';

export function problemPage({ run, problem, monthly, queries }: ProblemPage, server: Links): string {
  const { fingerprint } = problem;
  const links = new RunLinks(run.runId, new Set(), server);
  const { sortLink, rest } = shortened(queries, 'queries', links, { finding: fingerprint });
  const [title, label] = [titleOf(problem), 'Queries that have it'];
  return partPage({ run, title, path: ['findings', fingerprint] }, server, links, [
    html`<h1 class="unseen">${title}</h1>
      <h2 class="unseen">The finding</h2>`,
    findingCard(problem, { price: run.price, monthly }, links, { isOpen: true }),
    queries.count > 0 &&
      html`<h2>${label}</h2>
        ${queryTable(queries.shown, { label, sortedBy: 'cost', sortLink, links, price: run.price })}${rest}`,
  ]);
}
