import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { MAX_RECORDS_BETWEEN_PARTS } from '../../src/listener/kafka/consume/part-joiner.js';
import { PartitionReader } from '../../src/listener/kafka/consume/partition-reader.js';
import { recordsOf, type IncomingRecord, type OutgoingRecord } from '../../src/listener/kafka/record.js';
import { EVENT } from '../../src/spark/events/event-names.js';

const HEADERS = { 'sw-version': '1', 'sw-run': 'r', 'sw-seq': '0' };

function record(value: string, headers: Record<string, string> = HEADERS): OutgoingRecord {
  return { key: 'app', value: Buffer.from(value), headers };
}

/** An event called `name`, in three parts. */
function partsOf(name: string): OutgoingRecord[] {
  return ['{"Event":', `"${name}"`, '}'].map((piece, index) =>
    record(piece, { ...HEADERS, 'sw-run': name, 'sw-part': `${index + 1}/3` }),
  );
}

function stored(records: OutgoingRecord[], from = 0): IncomingRecord[] {
  return records.map((one, at) => ({
    ...one,
    key: Buffer.from(one.key),
    offset: `${from + at}`,
    timestamp: '1',
  }));
}

/** What a new reader makes of these records, from wherever it asks to start. */
function read(records: IncomingRecord[], bookmark?: string) {
  const reader = new PartitionReader(0, bookmark, { seek: () => undefined, log: expect.unreachable });
  const batch = reader.read(
    records.filter(({ offset }) => Number(offset) >= reader.position),
    Infinity,
  );
  const results = (batch?.records ?? []).map((got) =>
    got.kind === 'event' ? got.envelope.json() : `${got.offset}: ${got.reason}`,
  );
  return { results, bookmark: batch?.nextOffset ?? bookmark };
}

describe('the record format', () => {
  const envelope = (json: string) => ({
    runId: 'r',
    appId: 'app',
    seq: 7,
    name: 'A',
    event: undefined,
    json: () => json,
  });

  it('keys an event by its application and labels it in headers', () => {
    expect(recordsOf(envelope('{}'), true)).toEqual([
      record('{}', { 'sw-version': '1', 'sw-run': 'r', 'sw-seq': '7', 'sw-backfill': 'true' }),
    ]);
  });

  it('splits a value only above 512 KiB', () => {
    const partHeaders = (bytes: number) =>
      recordsOf(envelope('x'.repeat(bytes)), false).map(({ headers }) => headers['sw-part']);
    expect(partHeaders(512 * 1024)).toEqual([undefined]);
    expect(partHeaders(512 * 1024 + 1)).toEqual(['1/2', '2/2']);
  });
});

describe('PartitionReader', () => {
  it.each([
    [record('hunter2'), 'it is not valid JSON'],
    [record('"hunter2"'), 'it is not a JSON object with an "Event" field'],
    [record('{}', { ...HEADERS, 'sw-version': '2' }), 'its sw-version is 2, and only 1 is known'],
    [record('{}', { 'sw-version': '1' }), 'it has no sw-run header'],
    [record('{}', { ...HEADERS, 'sw-seq': 'hunter2' }), 'its sw-seq header is malformed'],
    [record('{}', { ...HEADERS, 'sw-part': '3/2' }), 'its sw-part header is out of range'],
    [record('{}', { ...HEADERS, 'sw-part': '2/2' }), 'it is part 2 of 2, and an earlier part is missing'],
    [{ ...record('{}'), key: '' }, 'it has no application id as its key'],
  ])('rejects bad record %# without quoting it', (bad, reason) => {
    expect(read(stored([bad, record('{"Event":"A"}')])).results).toEqual([`0: ${reason}`, '{"Event":"A"}']);
  });

  it('redacts what another producer left in, and puts it on one line', () => {
    const job = { Event: EVENT.jobStart, 'Job ID': 0, 'Stage IDs': [] };
    const records = [
      record(JSON.stringify({ ...job, Properties: { a: 'hunter2' } })),
      record('{\n"Event":"A"}'),
    ];
    expect(read(stored(records)).results).toEqual([
      JSON.stringify({ ...job, Properties: {} }),
      '{"Event":"A"}',
    ]);
  });

  it("joins a value once when a producer's retries repeat its parts", () => {
    const parts = partsOf('A');
    expect(read(stored([0, 0, 1, 0, 1, 2].map((index) => parts[index]!))).results).toEqual(['{"Event":"A"}']);
  });

  it('gives up on a value whose producer died, and moves its bookmark on', () => {
    const records = [
      ...stored(partsOf('A').slice(0, 1)),
      ...stored([record('{"Event":"B"}')], MAX_RECORDS_BETWEEN_PARTS),
    ];
    const { results, bookmark } = read(records);
    expect(results).toEqual(['0: it starts a split value whose other parts never came', '{"Event":"B"}']);
    expect(read(records.slice(1), bookmark).results).toEqual([]);
  });

  it('yields each value once, however producers interleave and wherever it is restarted', () => {
    const turns = fc.shuffledSubarray([...'AAABBBCCC'], { minLength: 9 });
    const property = fc.property(turns, fc.subarray([1, 2, 3, 4, 5, 6, 7, 8]), (order, restarts) => {
      const unsent = new Map([...'ABC'].map((name) => [name, partsOf(name)]));
      const records = stored(order.map((name) => unsent.get(name)!.shift()!));
      let bookmark: string | undefined;
      const results = [...restarts, 9].flatMap((end) => {
        const session = read(records.slice(0, end), bookmark);
        bookmark = session.bookmark;
        return session.results;
      });
      expect(results.sort()).toEqual([...'ABC'].map((name) => `{"Event":"${name}"}`));
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
