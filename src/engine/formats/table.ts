/** A table of files as the planner sees it. All of it is plain data, so that it can travel to workers. */
import type { DataType, Value } from '../data-type.js';

export type FormatName = 'parquet' | 'csv' | 'json' | 'arrow';

/** A format's options, under Spark's names in lower case. */
export type Options = Readonly<Record<string, string>>;

export interface TableColumn {
  readonly name: string;
  readonly type: DataType;
}

export interface DataFile {
  readonly path: string;
  readonly size: number;
  /** The values that its folders give the table's partition columns. */
  readonly partition: readonly Value[];
}

export interface ColumnStatistics {
  readonly distinct: number;
  readonly nulls: number;
  /** As numbers, for the types that have a range. */
  readonly min?: number;
  readonly max?: number;
  readonly averageLength: number;
}

/** What ANALYZE TABLE measured. */
export interface TableStatistics {
  readonly bytes: number;
  readonly rows?: number;
  /** By the column's name in lower case. */
  readonly columns: Readonly<Record<string, ColumnStatistics>>;
}

/** The files of a table at the moment it was looked up. Its columns are the data's, then the partitions'. */
export interface FileTable {
  /** As plans show it, such as `spark_catalog.default.sales`. A table that is only a path has none. */
  readonly name?: string;
  readonly format: FormatName;
  readonly location: string;
  readonly options: Options;
  readonly dataColumns: readonly TableColumn[];
  readonly partitionColumns: readonly TableColumn[];
  readonly files: readonly DataFile[];
  readonly statistics?: TableStatistics;
}

export function columnsOf({
  dataColumns,
  partitionColumns,
}: Pick<FileTable, 'dataColumns' | 'partitionColumns'>): TableColumn[] {
  return [...dataColumns, ...partitionColumns];
}

/** The rows of a file that start within a range of its bytes. */
export interface FileSplit {
  readonly file: DataFile;
  readonly start: number;
  readonly length: number;
}

/** Where the tasks of one write put their files. Its input has the data columns, then the partitions'. */
export interface WriteTarget extends Omit<FileTable, 'files' | 'statistics'> {
  /** A folder that no reader sees until the write is committed. */
  readonly staging: string;
}
