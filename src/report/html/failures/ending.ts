/** What ended a run: the sentence, the root error, and where it arose. */
import { plural, shorten } from '../../../base/format.js';
import { plainJobOfName } from '../../../model/account/core-timeline.js';
import type { Ending, Failures } from '../../../views/schemas/failures.js';
import { html, type Content, type Html } from '../html.js';
import { linked } from '../parts.js';
import type { RunLinks } from '../run-links.js';
import { folded, rootError } from './error.js';
import { executorList } from './places.js';

/** @param rest Follows the endings inside the card. */
export function endingsCard(failures: Failures, links: RunLinks, most: number, rest?: Content): Html {
  const { endings, outcome } = failures;
  const more = endings.length - most;
  return html`<section class="card failures ${outcome === 'unknown' ? outcome : 'failed'}" id="failure">
    <h2>${titleOf(failures)}</h2>
    ${endings.slice(0, most).map((ending) => endingOf(ending, links))}
    ${more > 0 && html`<p class="caption">${plural(more, 'more stream has', 'more streams have')} died.</p>`}
    ${rest}
  </section>`;
}

function titleOf({ endings, outcome }: Failures): string {
  if (outcome === 'failed') return 'Why the run failed';
  if (outcome === 'unknown' && endings[0]?.kind === 'unfinished') return 'The run did not finish its work';
  return endings.length === 1 ? 'A stream has died' : `${endings.length} streams have died`;
}

export function endingOf(ending: Ending, links: RunLinks): Html {
  const { summary, error, reported, finding } = ending;
  const fix = finding === null ? undefined : links.finding(finding);
  return html`<div class="ending">
    <p class="lead">
      ${shorten(summary, 1000)} ${fix !== undefined && html`<a href="${fix}">See the fix</a>`}
    </p>
    ${placeOf(ending, links)} ${error && rootError(error)}
    ${reported !== null && folded(error ? 'What Spark then reported' : 'What Spark reported', reported)}
  </div>`;
}

function placeOf(ending: Ending, links: RunLinks): Content {
  const { query, description, stage, stoppedStage, executors, callSite } = ending;
  const job = plainJobOfName(query ?? '');
  const facts: (readonly [string, Content])[] = [
    [job === undefined ? 'Query' : 'Spark job', query && linked(links.query(query), job ?? query)],
    ['Stage', stage !== null && linked(links.stage(stage), stage)],
    ['Stopped in stage', stoppedStage !== null && linked(links.stage(stoppedStage), stoppedStage)],
    [
      executors.count > 1 ? 'Executors' : 'Executor',
      executors.count > 0 && executorList(executors, links, Infinity),
    ],
    ['Call site', callSite && html`<code>${shorten(callSite, 300)}</code>`],
    ['Description', description],
  ];
  const items = facts
    .filter(([, value]) => value !== null && value !== false)
    .map(
      ([label, value]) =>
        html`<div>
          <dt>${label}</dt>
          <dd>${value}</dd>
        </div>`,
    );
  return items.length > 0 && html`<dl class="ending-place">${items}</dl>`;
}
