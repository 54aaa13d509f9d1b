import type { QueryFacts } from '../../../model/facts.js';
import { formatBytes, formatShare, listOf, plural } from '../../../base/format.js';
import { MIB } from '../../../base/byte-size.js';
import { filterAbove, isPruned, partitionColumnsOf } from '../../../spark/plan/file-scan.js';
import { declaredColumnsIn } from '../../../spark/plan/columns.js';
import { isFileScan } from '../../../spark/plan/nodes.js';
import { withoutIds } from '../../../spark/plan/text.js';
import { distinctNodesOf, type PlanNode } from '../../../spark/plan/tree.js';
import { measured } from '../../findings/figures.js';
import { placeOf, soleTable } from '../../findings/place.js';
import { identifiers } from '../../advice/sql-text.js';
import { defineRule, sizeThreshold, threshold, type Diagnosis, type Thresholds } from '../../rule.js';
import { wasteIn } from '../../findings/severity.js';
import { stageRunning } from '../../query/stage-graph.js';

const thresholds = {
  minPartitions: threshold(20, 'A table of fewer partitions leaves little to prune.'),
  minBytes: sizeThreshold(8 * MIB, 'A smaller table is read in a moment.'),
  maxKeptShare: threshold(0.1, 'A query that keeps more of the rows needs most partitions anyway.'),
};

/** A partitioned table is read whole, and nearly all of it is then thrown away. */
export const excessiveScan = defineRule({
  name: 'excessive-scan',
  needsSparkPlan: true,
  thresholds,
  check(query, limits) {
    const scans = query.plan ? distinctNodesOf(query.plan).filter(isFileScan) : [];
    return scans.flatMap((scan) => unpruned(query, scan, limits) ?? []);
  },
});

function unpruned(
  query: QueryFacts,
  scan: PlanNode,
  limits: Thresholds<typeof thresholds>,
): Diagnosis | undefined {
  const partitions = query.metric(scan, 'number of partitions read') ?? 0;
  const bytes = query.metric(scan, 'size of files read') ?? 0;
  if (partitions < limits.minPartitions || bytes < limits.minBytes || isPruned(scan)) return undefined;

  // Without a filter, the query wants the whole table.
  const filter = filterAbove(scan);
  const stage = stageRunning(query, scan);
  const rowsRead = query.metric(scan, 'number of output rows');
  if (!filter || !stage || stage.error !== null || !rowsRead) return undefined;
  const keptShare = (query.metric(filter, 'number of output rows') ?? 0) / rowsRead;
  // A filter that only drops NULLs is the planner's own, or a join's.
  const filtered = declaredColumnsIn(filter, filter.text.replace(/isnotnull\([^()]*\)/g, '')).map(withoutIds);
  if (keptShare > limits.maxKeptShare || filtered.length === 0 || /might_contain/.test(filter.text))
    return undefined;

  const partitionColumns = partitionColumnsOf(scan);
  const by = partitionColumns.length > 0 ? partitionColumns : ['<partition_column>'];
  const table = soleTable(scan) ?? '<table>';
  return {
    cause: null,
    stage: stage.id,
    summary:
      `Stage ${stage.id} read all ${plural(partitions, 'partition')} of a table, ${formatBytes(bytes)}, and kept ` +
      `${formatShare(keptShare)} of the rows. The filter on ${listOf(filtered)} lets Spark skip no partition.`,
    place: { ...placeOf(query, stage, scan), keys: filtered },
    impact: wasteIn(query, stage, stage.profile.coreMs * (1 - keptShare), { upperBound: true }),
    evidence: {
      partitions: measured('Partitions read', partitions, 'count'),
      fileBytes: measured('Their files', bytes, 'bytes'),
      rowsRead: measured('Rows read', rowsRead, 'count'),
      keptShare: measured('Rows kept', keptShare, 'share'),
    },
    remedy: {
      text:
        `If the rows that you want lie in a few partitions, also filter on ${listOf(by)}, outside any OR with other columns. ` +
        `If they lie in all, sort the table by ${listOf(filtered)} when it is written, so that Spark can skip within files.`,
      code: `SELECT ... FROM ${table} WHERE ${identifiers(by.slice(0, 1))} BETWEEN <first> AND <last> AND ...;`,
    },
  };
}
