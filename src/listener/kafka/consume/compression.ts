/**
 * Adds Snappy, LZ4 and zstd to kafkajs. With only gzip, one batch from another producer could block a partition
 * forever.
 */
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { constants, gunzip, gzip } from 'node:zlib';
import kafkajs from 'kafkajs';
import { MIB } from '../../../base/byte-size.js';

const LARGEST_CHUNK_BYTES = 4 * MIB;

/** kafkajs inflates 16 KiB at a time, with a trip to the thread pool for each and a copy of it all at the end. */
function inflate(batch: Buffer): Promise<Buffer> {
  // A gzip stream ends with its plain size. It is only a hint here, so a wrong one does no harm.
  const size = batch.length >= 4 ? batch.readUInt32LE(batch.length - 4) : 0;
  const chunkSize = Math.min(Math.max(size + 1, constants.Z_MIN_CHUNK), LARGEST_CHUNK_BYTES);
  return promisify(gunzip)(batch, { chunkSize });
}

async function unsnappy(batch: Buffer): Promise<Buffer> {
  const { decode, isStreamHeader } = await import('../../log/codecs/snappy.js');
  // Java sends a stream, as in an event log. librdkafka sends one block, which lacks only its length.
  const length = Buffer.alloc(4);
  length.writeUInt32BE(batch.length);
  return buffer(decode(Readable.from(isStreamHeader(batch) ? [batch] : [length, batch])));
}

async function unlz4(batch: Buffer): Promise<Buffer> {
  const { decompressFrame } = await import('lz4-napi');
  return decompressFrame(batch);
}

async function unzstd(batch: Buffer): Promise<Buffer> {
  const { decode } = await import('../../log/codecs/zstd.js');
  return buffer(decode(Readable.from([batch])));
}

export function registerCodecs(): void {
  const { CompressionCodecs: codecs, CompressionTypes: types } = kafkajs;
  const compress = (encoder: { buffer: Buffer }): Promise<Buffer> => promisify(gzip)(encoder.buffer);
  codecs[types.GZIP] = () => ({ compress, decompress: inflate });
  codecs[types.Snappy] = () => ({ decompress: unsnappy });
  codecs[types.LZ4] = () => ({ decompress: unlz4 });
  codecs[types.ZSTD] = () => ({ decompress: unzstd });
}
