import type { Batch } from '../columns/column.js';
import type { Member } from '../data-type.js';
import type { Expression } from '../expressions/expression.js';
import type { OpenFile } from './open-file.js';
import type { Layout, Options } from './table.js';

export type Description = Pick<Layout, 'options' | 'dataColumns'>;

/** A task's request for the rows that start within a range of a file's bytes. */
export interface ReadRequest extends Description {
  readonly start: number;
  readonly end: number;
  /** Some of the data columns, in the order in which to give them. */
  readonly columns: readonly Member[];
  /** Rows that fail one of these may be left out. */
  readonly filters: readonly Expression[];
}

export type Emit = (bytes: Uint8Array) => void;

/** Turns batches into the bytes of one file. */
export interface Encoder {
  add(batch: Batch): void;
  end(): void;
}

export interface FileWriter {
  readonly extension: string;
  /** `memoryLimit` is the task's. */
  open(emit: Emit, memoryLimit: number): Encoder;
}

export interface FileFormat {
  /** As Spark's plans name it. */
  readonly title: string;
  readonly extensions: readonly string[];
  /** Any other option is refused, because ignoring it could change the result. */
  readonly options: readonly string[];
  /** The options that may also be given for one column, as in `dateFormat.day`. */
  readonly columnOptions?: readonly string[];
  /** The default options when the format is inferred from the file's extension. */
  readonly defaultsByExtension?: Options;
  /** Finds the files' columns, unless they are declared, and adds the options that it detected. */
  describe(paths: readonly string[], options: Options, declared?: readonly Member[]): Description;
  isSplittable(path: string, options: Options): boolean;
  /** A column may come in the type that the file gives it, which need not be the table's. */
  read(file: OpenFile, request: ReadRequest): Iterable<Batch>;
  /** Throws, before any task runs, if the format cannot write these columns or options. */
  writer(columns: readonly Member[], options: Options): FileWriter;
}
