import { createGunzip } from 'node:zlib';
import { CutShort } from './codec.js';

/** Deflate expands at most about a thousandfold, so this bounds the output of one step. */
const STEP_BYTES = 32 * 1024;

/** Feeds zlib step by step, because a piped stream that fails throws away the output it has buffered. */
export async function* decode(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const gunzip = createGunzip({ chunkSize: 128 * 1024 });
  const output: Buffer[] = [];
  let wake = (): void => undefined;
  gunzip.on('data', (chunk: Buffer) => output.push(chunk));
  gunzip.on('error', () => {
    wake();
  });

  async function* step(start: (done: () => void) => void): AsyncGenerator<Buffer> {
    if (!gunzip.destroyed) {
      await new Promise<void>((resolve) => {
        wake = resolve;
        start(wake);
      });
    }
    yield* output.splice(0);
    const error: NodeJS.ErrnoException | null = gunzip.errored;
    if (error) throw error.code === 'Z_BUF_ERROR' ? new CutShort() : error;
  }

  try {
    for await (const chunk of input) {
      for (let at = 0; at < chunk.length; at += STEP_BYTES)
        yield* step((done) => gunzip.write(chunk.subarray(at, at + STEP_BYTES), done));
    }
    yield* step((done) => gunzip.end().once('close', done));
  } finally {
    gunzip.destroy();
  }
}
