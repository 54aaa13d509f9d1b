import type { RowGroup } from 'hyparquet';
import { type Batch, BATCH_ROWS } from '../../../columns/column.js';
import { batchOfParts } from '../../../columns/picked.js';
import { ReusedBuffer } from '../../../columns/reused-buffer.js';
import { constantColumn, indexOfName } from '../../conform.js';
import type { ReadRequest } from '../../format.js';
import type { OpenFile } from '../../open-file.js';
import { readFooter } from '../footer.js';
import type { Shape } from '../schema.js';
import { type ColumnCursor, cursorOver } from './assemble.js';
import { metadataOf, readPages, startOf } from './pages.js';
import { mayMatch } from './skip-row-groups.js';

export function* readParquet(file: OpenFile, request: ReadRequest): Generator<Batch> {
  const footer = readFooter(file);
  const shapeOf = (name: string): Shape | undefined =>
    footer.columns[indexOfName(footer.columns, name)]?.shape;
  const spaces: ReusedBuffer[] = [];

  for (const group of footer.rowGroups) {
    if (group.num_rows === 0n) continue;
    const middle = middleOf(group);
    if (middle < request.start || middle >= request.end) continue;
    if (!request.filters.every((filter) => mayMatch(filter, group, shapeOf))) continue;

    const cursors = request.columns.map(({ name, type }): ColumnCursor => {
      const shape = shapeOf(name);
      if (!shape) return { available: () => Infinity, next: (length) => constantColumn(type, null, length) };
      if (shape.unsupported)
        throw new Error(
          `the column ${name} holds ${shape.unsupported}, which the bundled engine does not support`,
        );
      return cursorOver(shape, (leaf) =>
        readPages(
          file,
          metadataOf(group.columns[leaf.index]),
          leaf,
          (spaces[leaf.index] ??= new ReusedBuffer()),
        ),
      );
    });
    // A batch ends where any column's page does, so that no values are copied to join two pages.
    for (let left = Number(group.num_rows); left > 0;) {
      const length = Math.min(left, BATCH_ROWS, ...cursors.map((cursor) => cursor.available()));
      if (length === 0) throw new Error('a column has fewer rows than its row group');
      yield batchOfParts(
        length,
        cursors.map((cursor) => cursor.next(length)),
      );
      left -= length;
    }
  }
}

/** As in Spark, a row group belongs to the split that holds its middle. */
function middleOf({ columns }: RowGroup): number {
  const size = columns.reduce((sum, chunk) => sum + Number(metadataOf(chunk).total_compressed_size), 0);
  return startOf(metadataOf(columns[0])) + Math.floor(size / 2);
}
