import type { ColumnChunk, ColumnMetaData, Encoding } from 'hyparquet';
import * as constants from 'hyparquet/src/constants.js';
import * as thrift from 'hyparquet/src/thrift.js';
import type { Column } from '../../../columns/column.js';
import type { ReusedBuffer } from '../../../columns/reused-buffer.js';
import type { OpenFile } from '../../open-file.js';
import type { Leaf } from '../schema.js';
import { decompress } from './decompress.js';
import { codedValues, type PageValues, storedValues } from './page-values.js';
import { HybridReader } from './rle-hybrid.js';
import { decodeValues } from './values.js';

/** Thrift numbers its fields. These are the ones of parquet.thrift's PageHeader that a reader needs. */
interface PageHeader {
  /** The page's type, uncompressed size and compressed size. */
  field_1: number;
  field_2: number;
  field_3: number;
  /** A data page's count and encoding. */
  field_5?: { field_1: number; field_2: number };
  /** A dictionary page's count. */
  field_7?: { field_1: number };
  /** A version 2 page's count, encoding, bytes of definition and repetition levels, and compression. */
  field_8?: { field_1: number; field_4: number; field_5: number; field_6: number; field_7?: boolean };
}

/** A data page that is read from front to back. */
export interface Page {
  /** Its entries, NULLs and empty lists included. */
  readonly length: number;
  /** Absent when no entry is NULL. */
  readonly definitions?: Int32Array;
  readonly repetitions?: Int32Array;
  readonly valueCount: number;
  readonly values: PageValues;
}

export function metadataOf(chunk: ColumnChunk | undefined): ColumnMetaData {
  if (!chunk?.meta_data || chunk.file_path) throw new Error('a column is encrypted or kept in another file');
  return chunk.meta_data;
}

export function startOf({
  dictionary_page_offset: dictionary,
  data_page_offset: data,
}: ColumnMetaData): number {
  // Some writers give 0 for a page that is not there.
  return Number(dictionary && (dictionary < data || !data) ? dictionary : data);
}

/** No page refers to `space`, so it can be reused once the last page has been read. */
export function* readPages(
  file: OpenFile,
  chunk: ColumnMetaData,
  leaf: Leaf,
  space: ReusedBuffer,
): Generator<Page> {
  const bytes = file.read(startOf(chunk), Number(chunk.total_compressed_size), space);
  const reader = { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
  const { Encodings, PageTypes } = constants;
  let dictionary: Column | undefined;

  for (let left = Number(chunk.num_values); left > 0;) {
    const header = thrift.deserializeTCompactProtocol(reader) as unknown as PageHeader;
    const { field_2: size, field_3: storedSize, field_5: v1, field_7: entries, field_8: v2 } = header;
    if (!(storedSize >= 0) || !PageTypes[header.field_1]) throw new Error('a page is damaged');
    const stored = bytes.subarray(reader.offset, (reader.offset += storedSize));

    let parts: PageParts;
    if (v1) {
      parts = splitLevels(decompress(chunk.codec, stored, size), leaf);
    } else if (v2) {
      const levelsEnd = v2.field_6 + v2.field_5;
      const codec = v2.field_7 === false ? 'UNCOMPRESSED' : chunk.codec;
      const values = decompress(codec, stored.subarray(levelsEnd), size - levelsEnd);
      parts = [stored.subarray(0, v2.field_6), stored.subarray(v2.field_6, levelsEnd), values];
    } else {
      if (entries)
        dictionary = decodeValues(leaf, 'PLAIN', decompress(chunk.codec, stored, size), entries.field_1);
      continue;
    }
    const length = (v1 ?? v2!).field_1;
    if (!(length >= 0 && length <= left)) throw new Error('a page is damaged');
    left -= length;
    if (length > 0) yield dataPage(leaf, length, Encodings[v1?.field_2 ?? v2!.field_4]!, parts, dictionary);
  }
}

type PageParts = readonly [repetitions: Buffer, definitions: Buffer, values: Buffer];

function splitLevels(bytes: Buffer, { repetition, definition }: Leaf): PageParts {
  let at = 0;
  const levels = (highest: number): Buffer =>
    highest === 0 ? Buffer.alloc(0) : bytes.subarray(at + 4, (at += 4 + bytes.readUInt32LE(at)));
  return [levels(repetition), levels(definition), bytes.subarray(at)];
}

function dataPage(
  leaf: Leaf,
  length: number,
  encoding: Encoding,
  parts: PageParts,
  dictionary?: Column,
): Page {
  const levels = (bytes: Buffer, highest: number): HybridReader | undefined =>
    highest === 0 ? undefined : new HybridReader(bytes, 32 - Math.clz32(highest), highest + 1);
  const repetitions = levels(parts[0], leaf.repetition)?.read(length);
  const defined = levels(parts[1], leaf.definition);
  const definitions = defined?.skipRun(leaf.definition, length) ? undefined : defined?.read(length);
  let valueCount = length;
  if (definitions) for (let i = 0; i < length; i++) if (definitions[i]! < leaf.definition) valueCount--;

  const values =
    encoding.endsWith('_DICTIONARY') && valueCount > 0
      ? codedValues(parts[2], valueCount, dictionary)
      : storedValues(decodeValues(leaf, encoding, parts[2], valueCount));
  return { length, definitions, repetitions, valueCount, values };
}
