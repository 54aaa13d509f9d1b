import type { FileMetaData, RowGroup } from 'hyparquet';
import * as hyparquet from 'hyparquet/src/metadata.js';
import type { OpenFile } from '../open-file.js';
import { calendarIn } from './hybrid-calendar.js';
import { type Shape, shapesOf } from './schema.js';

export interface Footer {
  readonly columns: readonly { readonly name: string; readonly shape: Shape }[];
  readonly rowGroups: readonly RowGroup[];
}

/** The length of the metadata, and the magic word. */
const TRAILER_BYTES = 8;
const CACHED_FOOTERS = 64;

/** Statistics come as the engine's columns hold values, so that they compare exactly. */
const parsers = {
  dateFromDays: (days: number) => days,
  timestampFromMilliseconds: (millis: bigint) => millis * 1000n,
  timestampFromMicroseconds: (micros: bigint) => micros,
  timestampFromNanoseconds: microsOfNanos,
  stringFromBytes: (bytes: Uint8Array) => bytes,
};

export function microsOfNanos(nanos: bigint): bigint {
  return (nanos < 0n ? nanos - 999n : nanos) / 1000n;
}

/** A thread reads many splits of one file, and a wide file's footer takes as long as a split. */
const cache = new Map<string, Footer>();

export function readFooter(file: OpenFile): Footer {
  const bytes = footerBytes(file);
  let footer = cache.get(file.version);
  if (!footer) {
    footer = footerOf(hyparquet.parquetMetadata(bytes.buffer as ArrayBuffer, { parsers, geoparquet: false }));
    if (cache.size === CACHED_FOOTERS) cache.clear();
    cache.set(file.version, footer);
  }
  return footer;
}

function footerBytes(file: OpenFile): Buffer {
  const trailer = file.read(Math.max(0, file.size - TRAILER_BYTES), Math.min(file.size, TRAILER_BYTES));
  const magic = trailer.toString('latin1', 4);
  if (magic === 'PARE') throw new Error('it is encrypted');
  if (magic !== 'PAR1') throw new Error('it is not a Parquet file, or it is cut short');
  const length = trailer.readUInt32LE() + TRAILER_BYTES;
  return file.read(file.size - length, length);
}

function footerOf(metadata: FileMetaData): Footer {
  const notes = metadata.key_value_metadata ?? [];
  const sparkSchema = notes.find(({ key }) => key === 'org.apache.spark.sql.parquet.row.metadata');
  const { fields = [] } = JSON.parse(sparkSchema?.value ?? '{}') as { fields?: unknown[] };
  const columns = shapesOf(hyparquet.parquetSchema(metadata), calendarIn(notes)).map(({ name, shape }, i) => {
    const unsupported = unsupportedIn(JSON.stringify(fields[i] ?? {}));
    return { name, shape: unsupported ? { ...shape, unsupported } : shape };
  });
  return { columns, rowGroups: metadata.row_groups };
}

/** Spark stores intervals as bare integers and collated strings as plain ones, and says so only in its own schema. */
function unsupportedIn(sparkField: string): string | undefined {
  if (/"(?:type|elementType|keyType|valueType)":"interval /.test(sparkField)) return 'INTERVAL';
  const collation = /"__COLLATIONS":\{".*?":"\w+\.(\w+)"/.exec(sparkField)?.[1];
  return collation && `strings with the collation ${collation}`;
}
