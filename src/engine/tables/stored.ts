/** What a query can scan. */
import type { Settings } from '../../spark/settings/settings.js';
import type { Member } from '../data-type.js';
import type { FileTable } from '../formats/table.js';
import { withoutLengths } from '../formats/varchar.js';
import type { MapOutput } from '../shuffle/map-output.js';
import type { TableStatistics } from '../statistics/column-statistics.js';

export type Stored = { readonly columns: readonly Member[] } & (
  | {
      readonly kind: 'files';
      readonly files: FileTable;
      /** Only a table has a name. A view over files and a bare path do not. */
      readonly name?: string;
      readonly statistics?: TableStatistics;
    }
  | {
      readonly kind: 'cached';
      readonly name: string;
      /** An empty folder for its rows, which lasts as long as the session. */
      readonly folder: string;
      /** The bytes that its query is expected to give, for plans made before it is filled. */
      readonly estimateSize: (settings: Settings) => number;
      partitions?: readonly MapOutput[];
    }
);

export type TableOf<Kind extends Stored['kind']> = Extract<Stored, { kind: Kind }>;

export function positionIn(table: Stored, { name }: Member): number {
  return table.columns.findIndex((column) => column.name === name);
}

export function storedFiles(files: FileTable): TableOf<'files'> {
  return {
    kind: 'files',
    files,
    columns: [...files.dataColumns, ...files.partitionColumns].map(withoutLengths),
  };
}
