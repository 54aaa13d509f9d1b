import type { Decoder } from './codec.js';

/** Each is loaded on first use, as some bring native code. */
const CODECS: readonly { magic: Buffer; load: () => Promise<{ decode: Decoder }> }[] = [
  { magic: Buffer.of(0x1f, 0x8b), load: () => import('./gzip.js') },
  { magic: Buffer.of(0x28, 0xb5, 0x2f, 0xfd), load: () => import('./zstd.js') },
  { magic: Buffer.from('LZ4Block'), load: () => import('./lz4.js') },
  { magic: Buffer.from('\x82SNAPPY\0', 'latin1'), load: () => import('./snappy.js') },
  { magic: Buffer.from('ZV'), load: () => import('./lzf.js') },
];
const LONGEST_MAGIC = Math.max(...CODECS.map(({ magic }) => magic.length));

/** Picks the codec by the first bytes, since some platforms write compressed logs with no extension. */
export async function decompress(input: AsyncIterableIterator<Buffer>): Promise<AsyncIterable<Buffer>> {
  let head = Buffer.alloc(0);
  while (head.length < LONGEST_MAGIC) {
    const next = await input.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  const whole = prepend(head, input);
  const codec = CODECS.find(({ magic }) => magic.equals(head.subarray(0, magic.length)));
  return codec ? (await codec.load()).decode(whole) : whole;
}

async function* prepend(head: Buffer, rest: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  yield head;
  yield* rest;
}
