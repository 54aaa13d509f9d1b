import type { QueryFacts } from '../../model/facts.js';
import { shorten } from '../../base/format.js';
import { isShuffle, isShuffleReader, shuffleOf } from '../../spark/plan/nodes.js';
import { withoutIds } from '../../spark/plan/text.js';
import { nodesOf, type PlanNode } from '../../spark/plan/tree.js';

export interface ShuffleRead {
  readonly keys: string;
  /** The stage that wrote it. */
  readonly stage: number | null;
  readonly bytes: number | null;
  readonly partitionsBefore: number;
  /** Null while the query may yet re-cut the shuffle, or where the log does not say. */
  readonly partitionsAfter: number | null;
  /** In Spark's words, such as `coalesced` or `coalesced and skewed`. Null if AQE left it as it was. */
  readonly change: string | null;
}

export interface Shuffles {
  readonly count: number;
  /** Those with most partitions, and among equals the largest. */
  readonly shown: readonly ShuffleRead[];
}

const MOST_SHUFFLES = 12;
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
  return { count: reads.length, shown: reads.slice(0, MOST_SHUFFLES) };
}

function readOf(query: QueryFacts, shuffle: PlanNode): Omit<ShuffleRead, 'stage'> {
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
