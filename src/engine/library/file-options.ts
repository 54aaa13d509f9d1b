/** The options of `session.read` and `DataFrame.write`. */
import type { AnyRow, Name } from '../../spark/sql/row-types.js';
import type { FormatName } from '../formats/table.js';

/** Spark's options for a file format, such as `header` and `sep`. */
export type FileOptions = Readonly<Record<string, string | number | boolean>>;

export interface ReadOptions {
  /** By default, what the files' names say. */
  readonly format?: FormatName;
  readonly options?: FileOptions;
}

export interface WriteOptions<Row = AnyRow> {
  /** By default, what the path's extension says, or else `parquet`. */
  readonly format?: FormatName;
  /** What to do if the folder exists. By default `error`. */
  readonly mode?: 'error' | 'overwrite' | 'append';
  readonly partitionBy?: readonly Name<Row>[];
  readonly options?: FileOptions;
}
