import type { QueryFacts, StageFacts } from '../../../model/facts.js';
import { formatBytes, formatCount, plural } from '../../../base/format.js';
import { MIB } from '../../../base/byte-size.js';
import { REBALANCE_SKEW_ENABLED } from '../../../spark/settings/conf.js';
import { partitionColumnsOf } from '../../../spark/plan/file-scan.js';
import { listedColumnsOf } from '../../../spark/plan/columns.js';
import { isFileScan, sourceOf } from '../../../spark/plan/nodes.js';
import { distinctNodesOf, type PlanNode } from '../../../spark/plan/tree.js';
import { aqeIsDisabled } from '../../query/aqe-state.js';
import { measured } from '../../findings/figures.js';
import { placeOf, soleTable } from '../../findings/place.js';
import { identifiers } from '../../advice/sql-text.js';
import {
  defineRule,
  sizeThreshold,
  threshold,
  type Advice,
  type Diagnosis,
  type Thresholds,
} from '../../rule.js';
import { wasteIn } from '../../findings/severity.js';
import { stageRunning } from '../../query/stage-graph.js';

const thresholds = {
  minFiles: threshold(100, 'Fewer files are listed and opened in a moment.'),
  smallBytes: sizeThreshold(MIB, 'Below this, opening a file takes about as long as reading it.'),
  mergeFactor: threshold(4, 'The fix must cut the number of files at least this many times.'),
};
type Limits = Thresholds<typeof thresholds>;

const GOOD_FILE_BYTES = 128 * MIB;
/** About what an object store takes to open or to commit a file. */
const MS_PER_FILE = 50;

const METRICS = {
  read: { files: 'number of files read', bytes: 'size of files read', folders: 'number of partitions read' },
  written: { files: 'number of written files', bytes: 'written output', folders: 'number of dynamic part' },
};
type Direction = keyof typeof METRICS;

/** A table is read from, or written as, very many tiny files. */
export const smallFiles = defineRule({
  name: 'small-files',
  needsSparkPlan: true,
  yieldsTo: ['coalesce-ineffective'],
  thresholds,
  check(query, limits) {
    return (query.plan ? distinctNodesOf(query.plan) : []).flatMap(
      (node) => tooMany(query, node, isFileScan(node) ? 'read' : 'written', limits) ?? [],
    );
  },
});

function tooMany(query: QueryFacts, node: PlanNode, cause: Direction, limits: Limits): Diagnosis | undefined {
  const metric = (name: 'files' | 'bytes' | 'folders'): number =>
    query.metric(node, METRICS[cause][name]) ?? 0;
  const [files, bytes] = [metric('files'), metric('bytes')];
  if (files < limits.minFiles || bytes / files >= limits.smallBytes) return undefined;
  // Every partition of a table needs a file of its own.
  const enough = Math.max(metric('folders'), Math.ceil(bytes / GOOD_FILE_BYTES), 1);
  const stage = cause === 'read' ? stageRunning(query, node) : writingStage(query);
  if (!stage || files < enough * limits.mergeFactor) return undefined;

  const table = cause === 'read' ? sourceOf(node) : targetOf(node);
  return {
    cause,
    stage: stage.id,
    summary:
      `Stage ${stage.id} ${cause === 'read' ? 'read' : 'wrote'} ${plural(files, 'file')} of ${formatBytes(bytes / files)} ` +
      `on average, where ${formatCount(enough)} would do.`,
    place: { ...placeOf(query, stage, node), tables: table === undefined ? [] : [table] },
    identity: [cause, table ?? ''],
    impact: wasteIn(query, stage, (files - enough) * MS_PER_FILE, { upperBound: true }),
    evidence: {
      files: measured('Files', files, 'count'),
      totalBytes: measured('Their size', bytes, 'bytes'),
      meanBytes: measured('Average file', bytes / files, 'bytes'),
    },
    remedy: cause === 'read' ? compact(query, node, enough) : mergeBeforeWriting(query, node, enough),
  };
}

function writingStage({ stages }: QueryFacts): StageFacts | undefined {
  return stages.findLast((stage) => stage.profile.flows.output);
}

/** Reads `Execute InsertIntoHadoopFsRelationCommand file:/data/sales, false, [day#5], Parquet, ...`. */
function targetOf({ text }: PlanNode): string | undefined {
  return /^Execute \w+ ([^,]+),/
    .exec(text)?.[1]
    ?.split('/')
    .findLast((part) => part !== '' && !part.includes('='));
}

/** REBALANCE came with Spark 3.2, and leaves the sizes to AQE. */
function mergingHint(query: QueryFacts, files: number, columns: string): string {
  const rebalances = query.settings.supports(REBALANCE_SKEW_ENABLED) && !aqeIsDisabled(query);
  if (rebalances) return columns ? `REBALANCE(${columns})` : 'REBALANCE';
  return `REPARTITION(${columns || files})`;
}

function mergeBeforeWriting(query: QueryFacts, write: PlanNode, files: number): Advice {
  const columns = identifiers(listedColumnsOf(write));
  return {
    text: 'Each task writes a file of its own into every partition that it has rows for. Bring the rows together before the write.',
    code: `INSERT ... SELECT /*+ ${mergingHint(query, files, columns)} */ ...;`,
  };
}

function compact(query: QueryFacts, scan: PlanNode, files: number): Advice {
  const columns = identifiers(partitionColumnsOf(scan));
  const partitioned = columns ? ` PARTITIONED BY (${columns})` : '';
  return {
    text: 'Mend the job that writes this table, and compact what is there. Delta has OPTIMIZE for it, and Iceberg rewrite_data_files.',
    code: [
      `CREATE TABLE <compacted> USING parquet${partitioned} AS`,
      `SELECT /*+ ${mergingHint(query, files, columns)} */ * FROM ${soleTable(scan) ?? '<table>'};`,
    ].join('\n'),
  };
}
