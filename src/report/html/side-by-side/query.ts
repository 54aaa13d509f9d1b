/** One query in both runs: what changed in its figures, settings, joins, stages and plan. */
import { formatCount, formatMs, listOf, shorten } from '../../../base/format.js';
import type { Pair, StageSummary } from '../../../model/comparison.js';
import { mapPair } from '../../../model/identity/pair-up.js';
import type { QueryPair } from '../../../views/schemas/pages/side-by-side.js';
import { hasChanged, newOrGone } from '../../changes.js';
import { changeWithShare } from '../../ledger-changes.js';
import { joinText, queryFacts, STAGE_FIGURES } from '../../query-changes.js';
import { workText } from '../../terminal/sections.js';
import { html, type Content, type Html } from '../html.js';
import { byline, DASH, linked } from '../parts.js';
import { textComparison } from '../plan/text-plan.js';
import { table, type Column } from '../table.js';
import type { DiffLinks } from './links.js';
import { settingList } from './settings.js';

const MAX_DESCRIPTION_LENGTH = 160;
const MAX_SENTENCE_LENGTH = 500;
/** On the page of all queries. A query's own page has all its stages. */
const MAX_STAGES = 8;

/** @param isAlone The page shows only this query, and so shows it whole. */
export function queryPair(query: QueryPair, links: DiffLinks, isAlone: boolean): Html {
  const { before, after, ids } = query;
  const latest = after ?? before;
  const tables = latest?.tables ?? [];
  const own = links.here({ beforeQuery: ids.before ?? undefined, afterQuery: ids.after ?? undefined });
  const isOpened = isAlone || hasChanged(query);
  const hasOwnPage = !isAlone && !(isOpened && query.plans);
  return html`<section class="card query-pair">
    <h3>
      <span>Query ${bothIds(ids, (run, id) => links[run].query(id))} ${mark(query)}</span>
      <span class="${!hasChanged(query) && 'muted'}">${shiftText(query)}</span>
    </h3>
    ${latest?.description && html`<p><code>${shorten(latest.description, MAX_DESCRIPTION_LENGTH)}</code></p>`}
    ${byline([
      ...queryFacts(query),
      tables.length > 0 && `on ${shorten(listOf(tables), MAX_DESCRIPTION_LENGTH)}`,
      hasOwnPage &&
        html`<a href="${own}"
          >${newOrGone(query) ? 'Compare with another query' : 'Compare stages and plans'}</a
        >`,
    ])}
    ${before && after && isOpened && [sentences(query), settingList(query.settings), stages(query, links, isAlone ? undefined : own), plans(query)]}
  </section>`;
}

export function shiftText(query: QueryPair): string {
  const { before, after } = query;
  if (!before || !after) return `${after ? '+' : '-'}${formatMs((after ?? before)?.ms ?? 0)}`;
  if (!hasChanged(query)) return 'ran as before';
  return before.ms === after.ms ? 'took as long' : changeWithShare(before.ms, after.ms, formatMs);
}

function mark(pair: Pair<unknown>): Content {
  return (
    newOrGone(pair) && html`<span class="badge ${pair.after ? 'info' : 'unknown'}">${newOrGone(pair)}</span>`
  );
}

/** "3 → 5", where each id leads to its own run. */
function bothIds<Id extends string | number>(
  ids: Pair<Id>,
  addressOf: (run: 'before' | 'after', id: Id) => string | undefined,
): Html {
  const link = (run: 'before' | 'after'): Content => {
    const id = ids[run];
    return id !== null && linked(addressOf(run, id), html`${id}<span class="unseen"> ${run}</span>`);
  };
  return html`${link('before')}${ids.before !== null && ids.after !== null && ' → '}${link('after')}`;
}

function sentences({ changes, joins }: QueryPair): Content {
  const all = [...changes, ...joins.filter(newOrGone).map(joinText)];
  return (
    all.length > 0 &&
    html`<ul class="sentences">
      ${all.map((text) => html`<li>${shorten(text, MAX_SENTENCE_LENGTH)}</li>`)}
    </ul>`
  );
}

/** @param rest The address of all the stages. Without it, all are shown. */
function stages({ stages: all }: QueryPair, links: DiffLinks, rest: string | undefined): Content {
  const shiftOf = ({ before, after }: Pair<StageSummary>): number =>
    Math.abs((after?.coreMs ?? 0) - (before?.coreMs ?? 0));
  const largest = new Set(
    rest === undefined ? all : all.toSorted((a, b) => shiftOf(b) - shiftOf(a)).slice(0, MAX_STAGES),
  );
  const shown = all.filter((pair) => largest.has(pair));
  const columns: Column<Pair<StageSummary>>[] = [
    {
      title: 'Stage',
      kind: 'wide',
      cell: (pair) => {
        const latest = pair.after ?? pair.before;
        const ids = bothIds(
          mapPair(pair, ({ id }) => id),
          (run, id) => links[run].stage(id),
        );
        return html`Stage ${ids} ${mark(pair)} <span class="muted">${latest && workText(latest)}</span>`;
      },
    },
    ...Object.entries(STAGE_FIGURES)
      .filter(([, textOf]) => shown.some(textOf))
      .map(([title, textOf]): Column<Pair<StageSummary>> => ({
        title: title.charAt(0).toUpperCase() + title.slice(1),
        kind: 'number',
        cell: (pair) => textOf(pair) || DASH,
      })),
  ];
  return [
    shown.length > 0 && table(shown, columns, { label: 'Stages' }),
    shown.length < all.length &&
      html`<p class="caption">
        These are the ${shown.length} stages whose task time changed most.
        ${linked(rest, `All ${formatCount(all.length)} stages`)}
      </p>`,
  ];
}

function plans({ plans: texts }: QueryPair): Content {
  const { before, after } = texts ?? {};
  return before && after
    ? textComparison({ before, after }, { titles: ['Plan before', 'Plan after'], isOpen: true })
    : null;
}
