import { promisify } from 'node:util';
import { constants, gunzip, gzip } from 'node:zlib';
import kafkajs from 'kafkajs';
import { MIB } from '../../spark/byte-size.js';

const LARGEST_CHUNK_BYTES = 4 * MIB;

const codec = {
  compress: ({ buffer }: { buffer: Buffer }): Promise<Buffer> => promisify(gzip)(buffer),
  decompress(batch: Buffer): Promise<Buffer> {
    // A gzip stream ends with its plain size. It is only a hint here, so a wrong one does no harm.
    const size = batch.length >= 4 ? batch.readUInt32LE(batch.length - 4) : 0;
    const chunkSize = Math.min(Math.max(size + 1, constants.Z_MIN_CHUNK), LARGEST_CHUNK_BYTES);
    return promisify(gunzip)(batch, { chunkSize });
  },
};

/** kafkajs inflates 16 KiB at a time, with a trip to the thread pool for each and a copy of it all at the end. */
export function inflateBatchesAtOnce(): void {
  kafkajs.CompressionCodecs[kafkajs.CompressionTypes.GZIP] = () => codec;
}
