import type { Batch } from '../../columns/column.js';
import { batchOfParts, columnOf, partsOf } from '../../columns/picked.js';
import { sameType } from '../../data-type.js';
import type { Meter } from '../../operators/memory/meter.js';
import { conform, constantColumn } from '../conform.js';
import { formatOf } from '../formats.js';
import { type OpenFile, readFrom } from '../open-file.js';
import type { FileSplit, ScanRequest } from '../table.js';

export function* scanFiles(request: ScanRequest, meter: Meter): Generator<Batch> {
  const countBytes = (bytes: number): void => {
    meter.inputBytes += bytes;
  };
  for (const split of request.splits) {
    for (const batch of readFrom(split.file.path, (file) => scanSplit(file, split, request), countBytes)) {
      meter.inputRecords += batch.length;
      yield batch;
    }
  }
}

function* scanSplit(
  file: OpenFile,
  split: FileSplit,
  { layout, columns, filters }: ScanRequest,
): Generator<Batch> {
  const { options, dataColumns, partitionColumns } = layout;
  const partitionIndexes = columns.map(({ name }) =>
    partitionColumns.findIndex((other) => other.name === name),
  );
  const stored = columns.filter((_, i) => partitionIndexes[i]! < 0);
  const request = { options, dataColumns, start: split.start, end: split.end, columns: stored, filters };

  for (const batch of formatOf(layout.format).read(file, request)) {
    const read = [...partsOf(batch)];
    const parts = columns.map((column, i) => {
      if (partitionIndexes[i]! >= 0)
        return constantColumn(column.type, split.file.partitionValues[partitionIndexes[i]!]!, batch.length);
      const part = read.shift()!;
      return sameType(part.type, column.type) ? part : conform(columnOf(part), column);
    });
    yield batchOfParts(batch.length, parts);
  }
}
