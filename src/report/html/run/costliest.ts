/** The queries, stages and operators of a run that cost most. */
import type { RunPage } from '../../../views/schemas/pages/run-page.js';
import { html, type Content } from '../html.js';
import { operatorTable } from '../lists/operators.js';
import { queryTable } from '../lists/queries.js';
import { shortened } from '../lists/shortened.js';
import { stageTable } from '../lists/stages.js';
import type { RunLinks } from '../run-links.js';

export function costliestQueries({ costliestQueries: queries, price }: RunPage, links: RunLinks): Content {
  const { sortLink, rest } = shortened(queries, 'queries', links);
  const label = 'Costliest queries';
  return (
    queries.count > 1 &&
    html`<section>
      <h2>${label}</h2>
      ${queryTable(queries.shown, { label, sortedBy: 'cost', sortLink, links, price })}${rest}
    </section>`
  );
}

export function costliestStages({ costliestStages: stages, price }: RunPage, links: RunLinks): Content {
  const { sortLink, rest } = shortened(stages, 'stages', links);
  const label = 'Costliest stages';
  return (
    stages.count > 0 &&
    html`<section>
      <h2>${label}</h2>
      ${stageTable(stages.shown, { label, sortedBy: 'cost', sortLink, links, price })}${rest}
    </section>`
  );
}

export function costliestOperators({ costliestOperators: operators }: RunPage, links: RunLinks): Content {
  const label = 'Costliest operators';
  return (
    operators.length > 0 &&
    html`<section>
      <h2>${label}</h2>
      ${operatorTable(operators, links, label)}
    </section>`
  );
}
