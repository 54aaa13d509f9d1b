/** A run's failures, for `history RUN`. Its finding has said why it ended, so this adds where, and what else failed. */
import { formatCount, listOf, shorten } from '../../base/format.js';
import { groupBy } from '../../base/statistics.js';
import type { Ending, ExecutorName, Failures, QuotedError } from '../../views/schemas/failures.js';
import {
  FATE_TITLES,
  hasFailures,
  notesOnAttempts,
  notesOnExecutors,
  notesOnQueries,
} from '../failure-words.js';
import { section, wrap } from './sections.js';

const GROUPS_SHOWN = 10;
const PLACES_SHOWN = 4;
const MAX_MESSAGE_LENGTH = 180;
const COUNT_WIDTH = 6;

interface Group {
  readonly count: number;
  readonly title: string;
  readonly callSite?: string | null;
  readonly where: readonly (string | false)[];
  readonly error: QuotedError | null;
}

export function renderFailures(failures: Failures): string[] {
  if (!hasFailures(failures)) return [];
  const { endings, lostExecutors, attempts, queries } = failures;
  const lost = lostExecutors.map(({ executors, ...group }) => ({
    ...group,
    count: executors.count,
    where: [executorsText(executors)],
  }));
  const tried = attempts.groups.shown.map(({ stages, executors, sources, ...group }) => ({
    ...group,
    count: group.attempts,
    where: [
      named('stage', 'stages', stages.shown, stages.count),
      executors.count > 0 && `on ${executorsText(executors)}`,
      sources.count > 0 && `fetching from ${executorsText(sources)}`,
    ],
  }));
  const shown = queries.groups.slice(0, GROUPS_SHOWN);
  const fates = [...groupBy(shown, ({ fate }) => fate)].map(([fate, groups], index, all) =>
    section(FATE_TITLES[fate], [
      ...groups.flatMap(({ queries: ids, ...group }) =>
        groupLines({ ...group, count: ids.length, where: [named('query', 'queries', ids, ids.length)] }),
      ),
      ...(index === all.length - 1 ? notesOnQueries({ ...queries, groups: shown }) : []),
    ]),
  );
  return [
    section('Root error', endings.flatMap(endingLines)),
    section(
      'Lost executors',
      lost.length > 0 ? [...lost.flatMap(groupLines), ...notesOnExecutors(failures)] : [],
    ),
    section('Failed task attempts', [
      ...tried.slice(0, GROUPS_SHOWN).flatMap(groupLines),
      ...notesOnAttempts(attempts, Math.min(tried.length, GROUPS_SHOWN)),
    ]),
    ...fates,
  ];
}

function endingLines({ error, query, stage, stoppedStage, executors, callSite }: Ending): string[] {
  const where = [
    query !== null && `query ${query}`,
    stage !== null && `stage ${stage}`,
    stoppedStage !== null && `stopped in stage ${stoppedStage}`,
    executors.count > 0 && executorsText(executors),
    callSite,
  ];
  return error ? [error.message, where.filter(Boolean).join(' · ')].flatMap((text) => wrap(text, 2)) : [];
}

function groupLines({ count, title, callSite, where, error }: Group): string[] {
  const texts = [
    [callSite ? `${title} from ${callSite}` : title, ...where].filter(Boolean).join(' · '),
    shorten(error?.message ?? '', MAX_MESSAGE_LENGTH),
  ];
  return texts
    .flatMap((text) => wrap(text, COUNT_WIDTH + 4))
    .map((line, index) => `${(index === 0 ? `${formatCount(count)}×` : '').padStart(COUNT_WIDTH)}  ${line}`);
}

function executorsText({ count, shown }: { count: number; shown: readonly ExecutorName[] }): string {
  const names = shown.map(({ id, host }) => (host ? `${id} (${host})` : id));
  return named('executor', 'executors', names, count);
}

function named(one: string, many: string, items: readonly (string | number)[], count: number): string {
  const listed = items.slice(0, PLACES_SHOWN);
  const rest = count > listed.length ? [`${formatCount(count - listed.length)} more`] : [];
  return `${count === 1 ? one : many} ${listOf([...listed, ...rest], Infinity)}`;
}
