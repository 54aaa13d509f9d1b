import { MalformedEvent } from '../../envelope.js';
import { metadataOf, receive, reject, type IncomingRecord, type Received } from '../record.js';
import { hashOf, formatBookmark, parseBookmark, type Bookmark } from './bookmark.js';
import { PartJoiner } from './part-joiner.js';

export interface ReceivedBatch {
  readonly partition: number;
  readonly records: Received[];
  /**
   * Where to resume after this batch. It is a bookmark and not a number, so store it as text and return it unchanged.
   */
  readonly nextOffset: string;
  /** The `nextOffset` that this batch follows on from. */
  readonly previousOffset: string | undefined;
}

export interface PartitionControls {
  readonly seek: (offset: number) => void;
  readonly log: (message: string) => void;
}

/**
 * Turns one partition's records into events, starting from a bookmark. If the bookmark does not match the partition, it
 * starts again from the beginning, since reading a record twice is harmless and skipping one is not.
 */
export class PartitionReader {
  #joiner = new PartJoiner();
  /** The bookmark, until its record has been seen again. */
  #unconfirmed: Bookmark | undefined;
  /** Records before this offset were delivered before. They are read again only to join split values. */
  #deliveredUpTo: number;
  #position: number;
  /** The last record, while it is also the partition's last. */
  #waitingAfter: IncomingRecord | undefined;

  constructor(
    private readonly partition: number,
    private stored: string | undefined,
    private readonly controls: PartitionControls,
  ) {
    this.#unconfirmed = parseBookmark(stored);
    this.#deliveredUpTo = this.#unconfirmed?.next ?? 0;
    this.#position = this.#unconfirmed?.anchor ?? 0;
    controls.seek(this.#position);
  }

  /** The offset of the next record to read. */
  get position(): number {
    return this.#position;
  }

  /** How many records before `end` have not been delivered yet. */
  lagBehind(end: number): number {
    return Math.max(0, end - Math.max(this.#position, this.#deliveredUpTo));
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
   * Returns undefined if these records were all delivered before, or must be fetched again.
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
      if (Number(record.offset) >= this.#deliveredUpTo) received.push(...results);
    }
    this.#position = Number(last.offset) + 1;
    if (this.#position >= end) this.#waitingAfter = last;
    if (this.#position <= this.#deliveredUpTo) return undefined;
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
      const metadata = metadataOf(record);
      const value = this.#joiner.add(record, metadata);
      if (value) results.push(receive(record, metadata, value));
    } catch (error) {
      if (!(error instanceof MalformedEvent)) throw error;
      results.push(reject(record, error.message));
    }
    return results;
  }

  /**
   * While we wait for new records, the topic can be deleted, created again and filled past our offset, without any
   * error. So the first records after a wait are fetched again together with the record before them, to check that one.
   */
  #stepBackTo(record: IncomingRecord): void {
    const anchor = Number(record.offset);
    this.#waitingAfter = undefined;
    this.#unconfirmed = { next: this.#position, anchor, hash: hashOf(record) };
    this.#deliveredUpTo = this.#position;
    this.#position = anchor;
    this.controls.seek(anchor);
  }

  #continuesAt(record: IncomingRecord): boolean {
    const offset = Number(record.offset);
    const bookmark = this.#unconfirmed;
    if (bookmark && (offset !== bookmark.anchor || hashOf(record) !== bookmark.hash)) {
      this.#startOver(bookmark, offset);
      return false;
    }
    // If an offset is out of range, kafkajs silently goes back to the beginning.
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
        `Partition ${this.partition} no longer holds the records that were read from it. The topic may have been created again. Reading it from the beginning.`,
      );
    this.#joiner = new PartJoiner();
    this.#unconfirmed = undefined;
    this.#deliveredUpTo = this.#position = 0;
    this.controls.seek(0);
  }

  #reportGap(from: number, to: number): void {
    this.controls.log(
      `Offsets ${from} to ${to - 1} of partition ${this.partition} are gone. Any events there were deleted before they were read.`,
    );
  }
}
