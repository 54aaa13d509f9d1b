/** Lists of queries, stages and executors, as parts of a sentence. */
import { formatCount } from '../../../base/format.js';
import { plainJobOfName } from '../../../model/account/core-timeline.js';
import type { ShortList } from '../../../views/paging.js';
import type { ExecutorName } from '../../../views/schemas/failures.js';
import { html, type Content } from '../html.js';
import { linked, nameOf } from '../parts.js';
import type { RunLinks } from '../run-links.js';

/** A longer list leaves the hosts out. */
const MOST_WITH_HOSTS = 20;

function series(items: readonly Content[], more: number): Content {
  return [
    items.map((item, index) => [index > 0 && ', ', item]),
    more > 0 && ` and ${formatCount(more)} more`,
  ];
}

export function stageList({ count, shown }: ShortList<number>, links: RunLinks, most: number): Content {
  const items = shown.slice(0, most).map((id) => linked(links.stage(id), id));
  return [count === 1 ? 'stage ' : 'stages ', series(items, count - items.length)];
}

export function executorList(
  { count, shown }: ShortList<ExecutorName>,
  links: RunLinks,
  most: number,
): Content {
  const listed = shown.slice(0, most);
  const items = listed.map(({ id, host }) => [
    linked(links.executor(id), nameOf(id)),
    host && listed.length <= MOST_WITH_HOSTS && html`&nbsp;<span class="muted">(${nameOf(host)})</span>`,
  ]);
  return series(items, count - items.length);
}

export const executorsNamed = (list: ShortList<ExecutorName>, links: RunLinks, most: number): Content => [
  list.count === 1 ? 'executor ' : 'executors ',
  executorList(list, links, most),
];

/** As in "queries 3, 7–950; Spark job 12". Neighbours that have no address share a range. */
export function queryList(ids: readonly string[], links: RunLinks, most: number): Content {
  const listed = ids.slice(0, most);
  const kinds = [
    { names: ['query', 'queries'], own: listed.filter((id) => plainJobOfName(id) === undefined) },
    { names: ['Spark job', 'Spark jobs'], own: listed.filter((id) => plainJobOfName(id) !== undefined) },
  ].filter(({ own }) => own.length > 0);
  return kinds.map(({ names: [one, many], own }, index) => {
    const numbers = own.map((id) => ({ number: plainJobOfName(id) ?? Number(id), address: links.query(id) }));
    const more = index === kinds.length - 1 ? ids.length - listed.length : 0;
    return [index > 0 && '; ', own.length === 1 ? one : many, ' ', series(inRanges(numbers), more)];
  });
}

function inRanges(items: readonly { number: number; address: string | undefined }[]): Content[] {
  const ranges: { first: number; last: number; address: string | undefined }[] = [];
  for (const { number, address } of items) {
    const open = ranges.at(-1);
    if (open?.last === number - 1 && open.address === undefined && address === undefined) open.last = number;
    else ranges.push({ first: number, last: number, address });
  }
  return ranges.map(({ first, last, address }) =>
    linked(address, first === last ? first : `${first}–${last}`),
  );
}
