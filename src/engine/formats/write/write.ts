import { closeSync, fsyncSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Batch, valueAt } from '../../columns/column.js';
import { rowComparator } from '../../columns/compare.js';
import { slice } from '../../columns/slice.js';
import type { Meter } from '../../operators/memory/meter.js';
import type { OperatorOf } from '../../operators/operator.js';
import type { Encoder, FileWriter } from '../format.js';
import { formatOf } from '../formats.js';
import { partitionFolder } from '../listing/partitions.js';
import { fileError } from '../open-file.js';
import type { WriteTarget } from '../table.js';
import { fitColumn } from '../varchar.js';

/** Writes into a folder of the task's own, so that a retry starts clean. Returns no rows. */
// eslint-disable-next-line require-yield -- a generator does its work when it is pulled, like any operator
export function* writeFiles(
  { target, taskIndex }: OperatorOf<'write'>,
  input: Iterable<Batch>,
  meter: Meter,
): Generator<Batch> {
  const writer = formatOf(target.format).writer(target.dataColumns, target.options);
  const isPartitioned = target.partitionColumns.length > 0;
  const root = join(target.folder, String(taskIndex));
  rmSync(root, { recursive: true, force: true });

  const counts = new Map<string, number>();
  const open = (folder: string): OutputFile => {
    const count = counts.get(folder) ?? 0;
    counts.set(folder, count + 1);
    const task = `part-${String(taskIndex).padStart(5, '0')}-${basename(target.folder)}`;
    const name = `${task}${isPartitioned ? '.' : '-'}c${String(count).padStart(3, '0')}${writer.extension}`;
    return new OutputFile(join(root, folder, name), writer, meter);
  };

  let current: { folder: string; file: OutputFile } | undefined;
  try {
    if (taskIndex === 0 && !isPartitioned) current = { folder: '.', file: open('.') };
    for (const batch of input) {
      for (const { folder, rows } of runsOf(batch, target)) {
        if (folder !== current?.folder) {
          current?.file.finish();
          current = { folder, file: open(folder) };
        }
        current.file.add(rows);
      }
    }
    current?.file.finish();
  } finally {
    current?.file.close();
  }
}

/** The data columns of each run of rows with the same partition values. */
function* runsOf(
  { length, columns }: Batch,
  target: WriteTarget,
): Generator<{ folder: string; rows: Batch }> {
  const declared = [...target.dataColumns, ...target.partitionColumns];
  const fitted = columns.map((column, i) => fitColumn(column, length, declared[i]!));
  const data = fitted.slice(0, target.dataColumns.length);
  const keys = fitted.slice(data.length);
  const compare = rowComparator(keys, keys);
  for (let start = 0, end = 0; start < length; start = end) {
    end = keys.length === 0 ? length : start + 1;
    while (end < length && compare(start, end) === 0) end++;
    const values = keys.map((key) => valueAt(key, start));
    yield {
      folder: partitionFolder(target.partitionColumns, values),
      rows: { length: end - start, columns: data.map((column) => slice(column, start, end)) },
    };
  }
}

class OutputFile {
  private descriptor?: number;
  private readonly encoder: Encoder;

  constructor(
    private readonly path: string,
    writer: FileWriter,
    private readonly meter: Meter,
  ) {
    this.encoder = writer.open((bytes) => {
      this.write(bytes);
    }, meter.memoryLimit);
  }

  add(batch: Batch): void {
    this.encoder.add(batch);
    this.meter.outputRecords += batch.length;
  }

  finish(): void {
    this.encoder.end();
    this.use(fsyncSync);
    this.close();
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private write(bytes: Uint8Array): void {
    this.use((descriptor) => {
      writeFileSync(descriptor, bytes);
    });
    this.meter.outputBytes += bytes.length;
  }

  /** The file is made on first use. */
  private use(action: (descriptor: number) => void): void {
    try {
      if (this.descriptor === undefined) mkdirSync(dirname(this.path), { recursive: true });
      action((this.descriptor ??= openSync(this.path, 'w')));
    } catch (error) {
      throw fileError('write', this.path, error);
    }
  }
}
