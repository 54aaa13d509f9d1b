import { MalformedEvent } from '../../envelope.js';
import { MAX_PARTS, MAX_VALUE_BYTES, type IncomingRecord, type RecordMetadata } from '../record.js';

/**
 * A producer sends a value's parts back to back. If this many records pass before the last part, the producer has died.
 */
export const MAX_RECORDS_BETWEEN_PARTS = 100_000;
const MAX_WAITING_BYTES = MAX_PARTS * MAX_VALUE_BYTES;

interface Unfinished {
  readonly first: IncomingRecord;
  readonly pieces: Buffer[];
}

/** Joins the split values of one partition, where the parts of several producers may interleave. */
export class PartJoiner {
  /** In the order of their first parts. */
  readonly #unfinished = new Map<string, Unfinished>();
  #waitingBytes = 0;

  /** The first part of the value that has waited longest. */
  get oldest(): IncomingRecord | undefined {
    return this.#unfinished.values().next().value?.first;
  }

  /**
   * Returns the whole value when this record completes one.
   * @throws MalformedEvent
   */
  add(record: IncomingRecord, { runId, seq, part, parts }: RecordMetadata): Buffer | undefined {
    const piece = record.value ?? Buffer.alloc(0);
    if (parts === 1) return piece;

    const key = `${runId} ${seq} ${parts}`;
    // A producer that retries sends identical parts again. A part 1 with different bytes starts a new value.
    if (part === 1 && !this.#unfinished.get(key)?.pieces[0]?.equals(piece)) {
      this.#remove(key);
      this.#unfinished.set(key, { first: record, pieces: [] });
    }
    const pieces = this.#unfinished.get(key)?.pieces;
    if (!pieces || part > pieces.length + 1)
      throw new MalformedEvent(`it is part ${part} of ${parts}, and an earlier part is missing`);
    if (part <= pieces.length) return undefined;

    pieces.push(piece);
    this.#waitingBytes += piece.length;
    if (part < parts) return undefined;
    this.#remove(key);
    return Buffer.concat(pieces);
  }

  /** Gives up on values that have waited too long or take too much room, and returns their first parts. */
  abandonStale(offset: number): IncomingRecord[] {
    const abandoned: IncomingRecord[] = [];
    for (const [key, { first }] of this.#unfinished) {
      if (
        offset - Number(first.offset) < MAX_RECORDS_BETWEEN_PARTS &&
        this.#waitingBytes <= MAX_WAITING_BYTES
      )
        break;
      this.#remove(key);
      abandoned.push(first);
    }
    return abandoned;
  }

  #remove(key: string): void {
    for (const piece of this.#unfinished.get(key)?.pieces ?? []) this.#waitingBytes -= piece.length;
    this.#unfinished.delete(key);
  }
}
