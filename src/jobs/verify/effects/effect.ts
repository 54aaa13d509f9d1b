/**
 * What a job leaves behind, as plain data. Nothing here is a statement's text, and every spelling of one effect
 * gives the same value, so two effects are alike exactly if their values are.
 */
import type { Properties } from '../../../spark/settings/settings.js';

export type LastingEffect = Write | ViewDefinition | Drop;

export interface Destination {
  readonly kind: 'table' | 'view' | 'path';
  /** A path is absolute wherever that can be known. A name has no default catalog or database. */
  readonly name: string;
}

export type WriteMode =
  | 'create'
  | 'createIfAbsent'
  | 'replace'
  | 'append'
  /** Removes all that is there, or all within `partitionValues`. */
  | 'overwrite'
  /** Removes only the partitions that get rows. */
  | 'overwritePartitions';

/** How rows are stored. A write to an existing table states none of it but options. */
export interface Layout {
  readonly format?: string;
  /** By their names in lower case, without those that say what would hold anyway. */
  readonly options: Properties;
  readonly partitionBy: readonly string[];
  readonly buckets?: {
    readonly count: number;
    readonly by: readonly string[];
    readonly sortedBy: readonly string[];
  };
  /** Where a table's files are, if not in the warehouse. */
  readonly location?: string;
  /** A table's properties and its comment. */
  readonly properties: Properties;
  /** The columns that a table is declared with, or that a write fills if not all in their order. */
  readonly columns: readonly string[];
  /** Whatever else the write asks for, such as `replace where day = 1`. It is compared word for word. */
  readonly otherClauses: string;
}

export interface Write extends Layout {
  readonly kind: 'write';
  readonly destination: Destination;
  readonly mode: WriteMode;
  /** The partition columns whose value is fixed for all its rows. */
  readonly partitionValues: Properties;
  /** Those in effect that shape what is stored, without those that have their default. */
  readonly settings: Properties;
}

/** What its query gives is compared as rows. */
export interface ViewDefinition extends Pick<Layout, 'columns' | 'properties' | 'otherClauses'> {
  readonly kind: 'view';
  readonly destination: Destination;
  readonly mode: WriteMode;
}

export interface Drop {
  readonly kind: 'drop';
  readonly destination: Destination;
  /** Its files skip the trash. */
  readonly purges: boolean;
}

/** Whether the names of the query's columns can be seen in what is written. */
export const storesNames = ({ destination, format, options }: Write): boolean =>
  destination.kind !== 'path' || format !== 'csv' || options.header === 'true';
