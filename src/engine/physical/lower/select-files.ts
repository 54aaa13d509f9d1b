/** The files that a scan has to read, once its subqueries and the broadcasts that prune it have run. */
import { isValid } from '../../columns/column.js';
import { bind } from '../../expressions/expression.js';
import { evaluateAll } from '../../expressions/kernel/kernel.js';
import type { DataFile, FileTable } from '../../formats/table.js';
import { keyTableFor } from '../../operators/key-tables/choose-key-table.js';
import { readSegments, segmentsOf } from '../../shuffle/map-output.js';
import { filesMatching, overPartitions } from '../../tables/partitions.js';
import type { Physical, Pruner } from '../plan.js';
import { typesOf } from './bind.js';

export function selectFiles({ table, partitionFilters, pruners }: Physical<'fileScan'>): readonly DataFile[] {
  return pruners.reduce(
    (files, pruner) => pruned(table.files, files, pruner),
    filesMatching(table.files, partitionFilters),
  );
}

function pruned(table: FileTable, files: readonly DataFile[], { key, buildKey, stage }: Pruner): DataFile[] {
  const { exchange, result } = stage!;
  const wanted = keyTableFor([buildKey.type]);
  for (const batch of readSegments(typesOf(exchange), segmentsOf(result!.outputs)))
    wanted.lookUp(evaluateAll([bind(buildKey, exchange.output)], batch), true);

  const [boundKey, partitions] = overPartitions(key, table, files);
  const keys = evaluateAll([boundKey], partitions);
  const found = wanted.lookUp(keys, false);
  return files.filter((_, row) => found[row]! >= 0 && isValid(keys.columns[0]!, row));
}
