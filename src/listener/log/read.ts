import { createReadStream } from 'node:fs';
import { messageOf, UserError } from '../../model/user-error.js';
import { MIB } from '../../spark/byte-size.js';
import type { Envelope } from '../envelope.js';
import { CutShort } from './codecs/codec.js';
import { decompress } from './codecs/decompress.js';
import { causeOf, isFileError } from './file-error.js';
import type { EventLog } from './layouts.js';
import { LineSplitter } from './line-splitter.js';
import { LogParser, type Ending } from './log-parser.js';

export interface ReadOptions {
  /** Count the kinds of event that we do not read, but neither parse nor yield them. */
  readonly knownOnly?: boolean;
}

/** How much of the log goes into one batch. */
const BATCH_BYTES = MIB;

/**
 * Streams a log's events. Damage costs only the events that it touches, and is listed in the
 * closing `shufflewatch.LogRead` event.
 * @throws UserError before the first batch, if this is no event log or cannot be opened.
 */
export async function* readLog(log: EventLog, options: ReadOptions = {}): AsyncGenerator<Envelope[]> {
  const parser = new LogParser(log, options.knownOnly ?? false);
  const lines = new LineSplitter();
  let batchBytes = 0;

  for (const part of log.parts) {
    parser.startPart(part);
    for await (const piece of plainBytes(part, log)) {
      if (!Buffer.isBuffer(piece)) {
        parser.endPart(lines.rest(), piece);
        break;
      }
      for (const line of lines.push(piece)) parser.push(line);
      batchBytes += piece.length;
      if (batchBytes < BATCH_BYTES) continue;
      batchBytes = 0;
      const batch = parser.take();
      if (batch.length > 0) yield batch;
    }
  }
  yield parser.finish();
}

/** A file's decompressed bytes, and then how they ended. */
async function* plainBytes(path: string, log: EventLog): AsyncGenerator<Buffer | Ending> {
  const file = createReadStream(path, { highWaterMark: MIB / 4 });
  let decoding = false;
  try {
    const bytes = await decompress(file[Symbol.asyncIterator]() as AsyncIterableIterator<Buffer>);
    decoding = true;
    yield* bytes;
    yield 'clean';
  } catch (error) {
    if (isFileError(error)) {
      if (!decoding && log.parts.length === 1) throw new UserError(`Cannot read ${path}: ${causeOf(error)}.`);
      yield { fault: causeOf(error) };
    } else if (error instanceof CutShort) yield 'cut';
    else if (decoding) yield { fault: `the compressed data is corrupt (${messageOf(error)})` };
    // A codec that fails to load is a fault of the installation, not of the log.
    else throw error;
  } finally {
    file.destroy();
  }
}
