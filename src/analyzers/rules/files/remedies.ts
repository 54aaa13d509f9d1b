import { listOf } from '../../../base/format.js';
import type { QueryFacts } from '../../../model/facts.js';
import type { FileScan, Write } from '../../../spark/plan/operator.js';
import { REBALANCE_SKEW_ENABLED } from '../../../spark/settings/conf.js';
import { identifiers } from '../../advice/sql-text.js';
import { soleTable } from '../../findings/place.js';
import { aqeIsDisabled } from '../../query/aqe-state.js';
import type { Advice } from '../../rule.js';

export function mergeBeforeWriting(query: QueryFacts, write: Write, files: number): Advice {
  return {
    text:
      'Each task writes its own file into every table partition for which it has rows. ' +
      'Repartition the rows before the write, so that fewer tasks write to each table partition.',
    code: `INSERT ... SELECT /*+ ${mergingHint(query, files, identifiers(write.partitionColumns))} */ ...;`,
  };
}

export function compactTable(query: QueryFacts, scan: FileScan, files: number): Advice {
  const columns = identifiers(scan.partitionColumns);
  const partitioned = columns ? ` PARTITIONED BY (${columns})` : '';
  return {
    text:
      'Make the job that writes this table write fewer files, and compact the existing ones. ' +
      'To compact, use OPTIMIZE on Delta, rewrite_data_files on Iceberg, or copy the table.',
    code: [
      `CREATE TABLE <compacted> USING parquet${partitioned} AS`,
      `SELECT /*+ ${mergingHint(query, files, columns)} */ * FROM ${soleTable(scan) ?? '<table>'};`,
    ].join('\n'),
  };
}

/** REBALANCE lets AQE choose the partition sizes. It needs Spark 3.2 or later. */
function mergingHint(query: QueryFacts, files: number, columns: string): string {
  const canRebalance = query.settings.supports(REBALANCE_SKEW_ENABLED) && !aqeIsDisabled(query);
  if (canRebalance) return columns ? `REBALANCE(${columns})` : 'REBALANCE';
  return `REPARTITION(${columns || files})`;
}

export function filterOnPartitions(scan: FileScan, filteredColumns: readonly string[]): Advice {
  const columns = scan.partitionColumns.length > 0 ? scan.partitionColumns : ['<partition_column>'];
  return {
    text:
      `If the rows that you need are in a few partitions, also filter on ${listOf(columns)}, outside any OR with other columns. ` +
      `If they are in every partition, sort the table by ${listOf(filteredColumns)} when you write it, so that Spark can skip parts of each file.`,
    code: `SELECT ... FROM ${soleTable(scan) ?? '<table>'} WHERE ${identifiers(columns.slice(0, 1))} BETWEEN <first> AND <last> AND ...;`,
  };
}
