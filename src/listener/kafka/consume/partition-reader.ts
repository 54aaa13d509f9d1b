import { MalformedEvent } from '../../envelope.js';
import { fingerprintOf, formatBookmark, parseBookmark, type Bookmark } from './bookmark.js';
import { PartJoiner } from './part-joiner.js';
import { labelOf, receive, reject, type IncomingRecord, type Received } from '../record.js';

export interface ReceivedBatch {
  readonly partition: number;
  readonly records: Received[];
  /** Where to resume after this batch. Store it as text and hand it back unchanged: it is no plain number. */
  readonly nextOffset: string;
  /** The `nextOffset` that this batch follows on from. */
  readonly previousOffset: string | undefined;
}

export interface PartitionControls {
  readonly seek: (offset: number) => void;
  readonly log: (message: string) => void;
}

/**
 * Turns one partition's records into events, from a bookmark on. Where the bookmark no longer fits
 * the partition it starts again from the beginning: reading twice is harmless, and skipping is not.
 */
export class PartitionReader {
  #joiner = new PartJoiner();
  /** The bookmark, until its record has been seen again. */
  #unconfirmed: Bookmark | undefined;
  /** Records before this offset are read only for the parts among them. */
  #handedOver: number;
  #position: number;
  /** The last record, while it is also the partition's last. */
  #waitingAfter: IncomingRecord | undefined;

  constructor(
    private readonly partition: number,
    private stored: string | undefined,
    private readonly controls: PartitionControls,
  ) {
    this.#unconfirmed = parseBookmark(stored);
    this.#handedOver = this.#unconfirmed?.next ?? 0;
    this.#position = this.#unconfirmed?.anchor ?? 0;
    controls.seek(this.#position);
  }

  /** The offset of the next record to read. */
  get position(): number {
    return this.#position;
  }

  /** How many records before `end` have yet to be handed over. */
  lagBehind(end: number): number {
    return Math.max(0, end - Math.max(this.#position, this.#handedOver));
  }

  /** Catches a bookmark outside the partition, where there may be no record to compare it with. */
  checkRange(low: number, high: number): void {
    const bookmark = this.#unconfirmed;
    if (bookmark && (bookmark.anchor < low || bookmark.anchor >= high)) this.#startOver(bookmark, low);
  }

  /** Moves past offsets that hold no record, such as the markers of transactions. */
  advanceTo(offset: number): void {
    if (!this.#unconfirmed) this.#position = Math.max(this.#position, offset);
  }

  /**
   * Returns nothing where these records bring no news, or are to be fetched again.
   * @param end The offset that the partition's next new record will get.
   */
  read(records: readonly IncomingRecord[], end: number): ReceivedBatch | undefined {
    const [first, last] = [records[0], records.at(-1)];
    if (!first || !last) return undefined;
    if (this.#waitingAfter) {
      this.#stepBackTo(this.#waitingAfter);
      return undefined;
    }
    if (!this.#continuesAt(first)) return undefined;

    const received: Received[] = [];
    for (const record of records) {
      const results = this.#resultsOf(record);
      if (Number(record.offset) >= this.#handedOver) received.push(...results);
    }
    this.#position = Number(last.offset) + 1;
    if (this.#position >= end) this.#waitingAfter = last;
    if (this.#position <= this.#handedOver) return undefined;
    const nextOffset = formatBookmark(this.#position, this.#joiner.oldest ?? last);
    const previousOffset = this.stored;
    this.stored = nextOffset;
    return { partition: this.partition, records: received, nextOffset, previousOffset };
  }

  #resultsOf(record: IncomingRecord): Received[] {
    const results = this.#joiner
      .abandonStale(Number(record.offset))
      .map((first) => reject(first, 'it starts a split value whose other parts never came'));
    try {
      const label = labelOf(record);
      const value = this.#joiner.add(record, label);
      if (value) results.push(receive(record, label, value));
    } catch (error) {
      if (!(error instanceof MalformedEvent)) throw error;
      results.push(reject(record, error.message));
    }
    return results;
  }

  /**
   * A topic can be deleted, made anew and filled past our offset while we wait, with no error to show
   * for it. So what ends a wait is fetched again, together with the record that came before it.
   */
  #stepBackTo(record: IncomingRecord): void {
    const anchor = Number(record.offset);
    this.#waitingAfter = undefined;
    this.#unconfirmed = { next: this.#position, anchor, fingerprint: fingerprintOf(record) };
    this.#handedOver = this.#position;
    this.#position = anchor;
    this.controls.seek(anchor);
  }

  #continuesAt(record: IncomingRecord): boolean {
    const offset = Number(record.offset);
    const bookmark = this.#unconfirmed;
    if (bookmark && (offset !== bookmark.anchor || fingerprintOf(record) !== bookmark.fingerprint)) {
      this.#startOver(bookmark, offset);
      return false;
    }
    // kafkajs answers an offset that has left the range by going back to the beginning, unasked.
    if (offset < this.#position) {
      this.#startOver({ next: this.#position, anchor: this.#position }, offset);
      return false;
    }
    if (this.#position > 0 && offset > this.#position) this.#reportGap(this.#position, offset);
    this.#unconfirmed = undefined;
    return true;
  }

  /** @param found The offset that the partition offers in place of the anchor. */
  #startOver({ next, anchor }: Pick<Bookmark, 'next' | 'anchor'>, found: number): void {
    if (found > next) this.#reportGap(next, found);
    if (found <= anchor)
      this.controls.log(
        `Partition ${this.partition} no longer holds what was read from it, as when a topic is made anew. Reading it from the beginning.`,
      );
    this.#joiner = new PartJoiner();
    this.#unconfirmed = undefined;
    this.#handedOver = this.#position = 0;
    this.controls.seek(0);
  }

  #reportGap(from: number, to: number): void {
    this.controls.log(
      `Offsets ${from} to ${to - 1} of partition ${this.partition} are gone. Any events there were deleted before they were read.`,
    );
  }
}
