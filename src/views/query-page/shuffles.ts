import { shorten } from '../../base/format.js';
import { ADAPTATIONS } from '../../model/comparison.js';
import type { QueryFacts } from '../../model/facts/query-facts.js';
import { withoutIds } from '../../spark/plan/expressions.js';
import { isShuffle, isShuffleRead } from '../../spark/plan/kinds.js';
import type { Shuffle as Exchange } from '../../spark/plan/operator.js';
import { nodesOf } from '../../spark/plan/tree.js';
import { shortList } from '../paging.js';
import type { Shuffle, Shuffles } from '../schemas/pages/charts.js';

const MAX_SHUFFLES = 12;
const MAX_KEYS_LENGTH = 200;

/** A reused shuffle is listed once for each reader. A shuffle into one partition has nothing to coalesce, and is left out. */
export function shufflesOf(query: QueryFacts): Shuffles {
  const shuffles = (query.plan ? nodesOf(query.plan, (node) => !node.reused) : [])
    .filter(isShuffle)
    .filter(({ partitions }) => partitions > 1)
    .map((exchange) => describe(exchange, query))
    .sort((a, b) => b.partitionsBefore - a.partitionsBefore || (b.bytes ?? -1) - (a.bytes ?? -1));
  return shortList(shuffles, MAX_SHUFFLES);
}

function describe({ keys, partitions, parent, measured, stageIds }: Exchange, query: QueryFacts): Shuffle {
  const read = isShuffleRead(parent) ? parent : undefined;
  // Until the query has succeeded, AQE may still put a read above the exchange.
  const unchanged = query.status === 'succeeded' ? partitions : undefined;
  return {
    keys: shorten(keys.map(withoutIds).join(', '), MAX_KEYS_LENGTH),
    stage: stageIds.at(-1) ?? null,
    bytes: measured.bytes ?? null,
    partitionsBefore: partitions,
    partitionsAfter: (read ? read.measured.partitions : unchanged) ?? null,
    change: ADAPTATIONS.filter((way) => read?.[way]).join(' and ') || null,
  };
}
