import type { QueryFacts } from '../../model/facts.js';
import { shorten } from '../../base/format.js';
import { isShuffle, isShuffleReader, shuffleOf } from '../../spark/plan/nodes.js';
import { withoutIds } from '../../spark/plan/text.js';
import { nodesOf, type PlanNode } from '../../spark/plan/tree.js';
import { shortList } from '../paging.js';
import type { Shuffle, Shuffles } from '../schemas/charts.js';

const MAX_SHUFFLES = 12;
const WRITTEN = 'shuffle bytes written';

/** A shuffle into one partition has nothing to coalesce, and is left out. A reused one counts for each reader. */
export function shufflesOf(query: QueryFacts): Shuffles {
  const writers = new Map(
    query.stages.map(({ id, fragment }) => [fragment?.output?.metrics.get(WRITTEN), id]),
  );
  writers.delete(undefined);
  const reads = (query.plan ? nodesOf(query.plan, (node) => !node.reused) : [])
    .filter(isShuffle)
    .map((shuffle) => ({
      ...readOf(query, shuffle),
      stage: writers.get(shuffle.metrics.get(WRITTEN)) ?? null,
    }))
    .filter(({ partitionsBefore }) => partitionsBefore > 1)
    .sort((a, b) => b.partitionsBefore - a.partitionsBefore || (b.bytes ?? 0) - (a.bytes ?? 0));
  return shortList(reads, MAX_SHUFFLES);
}

function readOf(query: QueryFacts, shuffle: PlanNode): Omit<Shuffle, 'stage'> {
  const { keys, partitions } = shuffleOf(shuffle);
  const reader = shuffle.parent && isShuffleReader(shuffle.parent) ? shuffle.parent : undefined;
  const bytes = query.metric(shuffle, WRITTEN) ?? null;
  const unchanged = query.ended && query.error === null ? partitions : undefined;
  return {
    keys: shorten(keys.map(withoutIds).join(', '), 200),
    bytes,
    partitionsBefore: partitions,
    partitionsAfter: (reader ? query.metric(reader, 'number of partitions') : unchanged) ?? null,
    change: reader ? shorten(reader.text.replace(reader.name, '').trim(), 40) || null : null,
  };
}
