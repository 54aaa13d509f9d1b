/** All that failed in a run besides what ended it, under headings of the third level. */
import { formatCount } from '../../../base/format.js';
import { groupBy } from '../../../base/statistics.js';
import type { Failures } from '../../../views/schemas/failures.js';
import {
  FATE_TITLES,
  lostExecutorsIn,
  notesOnExecutors,
  notesOnQueries,
  notesOnReasons,
  queriesIn,
} from '../../failure-words.js';
import { html, type Content, type Html } from '../html.js';
import type { RunLinks } from '../run-links.js';
import { failedAttempts } from './attempts.js';
import { groupList, notes, type Limits } from './group.js';
import { executorsNamed, queryList } from './places.js';

export function setbacks(failures: Failures, links: RunLinks, limits: Limits): Content {
  const { attempts } = failures;
  return [
    lostExecutors(failures, links, limits),
    attempts.count > 0 && [
      heading('Failed task attempts', attempts.omittedStages === 0 && attempts.count),
      failedAttempts(attempts, links, limits),
    ],
    failedQueries(failures, links, limits),
  ];
}

/** Whether `setbacks` leaves out nothing under these limits. */
export function fitsIn({ queries, attempts, lostExecutors }: Failures, limits: Limits): boolean {
  const places = [
    ...queries.groups.map((group) => group.queries.length),
    ...attempts.groups.shown.flatMap(({ stages, executors, sources }) => [
      stages.count,
      executors.count,
      sources.count,
    ]),
    ...lostExecutors.map(({ executors }) => executors.count),
  ];
  return (
    attempts.omittedStages === 0 &&
    queriesIn(queries.groups) === queries.count &&
    Math.max(queries.groups.length, attempts.groups.count, lostExecutors.length) <= limits.groups &&
    places.every((count) => count <= limits.places)
  );
}

/** A count of only some would pass for the total, so a shortened list has none. */
const heading = (title: string, count: number | false): Html =>
  html`<h3>${title} ${count !== false && html`<span class="muted">${formatCount(count)}</span>`}</h3>`;

function lostExecutors(failures: Failures, links: RunLinks, { groups, places }: Limits): Content {
  const rows = failures.lostExecutors.slice(0, groups).map(({ title, error, executors }) => ({
    count: executors.count,
    title,
    where: executorsNamed(executors, links, places),
    error,
  }));
  const more = failures.lostExecutors.length - rows.length;
  return (
    rows.length > 0 && [
      heading('Lost executors', lostExecutorsIn(failures)),
      groupList(rows),
      notes([...notesOnReasons(more), ...notesOnExecutors(failures)]),
    ]
  );
}

function failedQueries({ queries }: Failures, links: RunLinks, { groups, places }: Limits): Content {
  const shown = queries.groups.slice(0, groups);
  const lists = [...groupBy(shown, ({ fate }) => fate)].map(([fate, own]) => [
    heading(FATE_TITLES[fate], queriesIn(shown) === queries.count && queriesIn(own)),
    groupList(
      own.map((group) => ({
        ...group,
        count: group.queries.length,
        where: queryList(group.queries, links, places),
      })),
    ),
  ]);
  return [lists, notes(notesOnQueries({ ...queries, groups: shown }))];
}
