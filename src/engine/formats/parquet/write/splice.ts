/**
 * Concatenates Parquet files of one schema into one file, as they are written. parquet-wasm can write only a whole
 * file synchronously, so without this a task would hold all of its output in memory.
 */
import type { Emit } from '../../format.js';
import { decodeStruct, encodeStruct, type List, type Struct } from './thrift.js';

const MAGIC = Buffer.from('PAR1');

/** Field numbers from parquet.thrift. */
const FILE = { rows: 3, rowGroups: 4 };
const GROUP = { chunks: 1, offset: 5, ordinal: 7 };
const CHUNK = { metadata: 3, pageIndexes: [4, 5, 6, 7] };
const METADATA = { size: 7, offsets: [9, 10, 11] };

const listAt = (struct: Struct, id: number): Struct[] => (struct.get(id)!.value as List).items as Struct[];
const numberAt = (struct: Struct, id: number): bigint => struct.get(id)!.value as bigint;

function increase(struct: Struct, id: number, amount: bigint): void {
  const field = struct.get(id);
  if (field) struct.set(id, { ...field, value: numberAt(struct, id) + amount });
}

export class Splice {
  private footer?: Struct;
  /** The bytes of pages so far. */
  private written = 0n;

  constructor(private readonly emit: Emit) {
    emit(MAGIC);
  }

  get isEmpty(): boolean {
    return !this.footer;
  }

  append(file: Buffer): void {
    const footerEnd = file.length - 8;
    // A copy, so that what is kept of the footer does not keep the pages.
    const footer = decodeStruct(
      new Uint8Array(file.subarray(footerEnd - file.readUInt32LE(footerEnd), footerEnd)),
    );
    const groups = listAt(footer, FILE.rowGroups);
    let size = 0n;
    for (const group of groups) {
      increase(group, GROUP.offset, this.written);
      group.delete(GROUP.ordinal);
      for (const chunk of listAt(group, GROUP.chunks)) {
        const metadata = chunk.get(CHUNK.metadata)!.value as Struct;
        for (const id of METADATA.offsets) increase(metadata, id, this.written);
        // Page indexes follow the pages and hold offsets of their own, so they are left behind.
        for (const id of CHUNK.pageIndexes) chunk.delete(id);
        size += numberAt(metadata, METADATA.size);
      }
    }
    this.emit(file.subarray(MAGIC.length, MAGIC.length + Number(size)));
    this.written += size;

    if (this.footer) {
      increase(this.footer, FILE.rows, numberAt(footer, FILE.rows));
      listAt(this.footer, FILE.rowGroups).push(...groups);
    } else this.footer = footer;
  }

  end(): void {
    const footer = encodeStruct(this.footer!);
    this.emit(Buffer.concat([footer, new Uint8Array(Uint32Array.of(footer.length).buffer), MAGIC]));
  }
}
