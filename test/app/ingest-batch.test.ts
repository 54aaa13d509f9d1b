import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyzeLogs } from '../../src/app/logs/analyze-logs.js';
import { textLog } from '../../src/app/service-log.js';
import { ingestBatch } from '../../src/app/watch/ingest-batch.js';
import { closeSilentRuns } from '../../src/app/watch/silent-runs.js';
import { StreamStatus } from '../../src/app/watch/stream-status.js';
import { firstHole, withRanges } from '../../src/base/number-ranges.js';
import { storeVerdict } from '../../src/history/runs/findings.js';
import { listQuarantine } from '../../src/history/stream/quarantine.js';
import { storedOffset } from '../../src/history/stream/stream-position.js';
import { notePublished, unpublishedFindings } from '../../src/history/stream/unpublished-findings.js';
import { EVENT } from '../../src/spark/events/event-names.js';
import { readAll } from '../listener/samples.js';
import { logPath, newPipeline } from '../support/corpus.js';

const LOG = logPath('row-giant-string');
const { envelopes: EVENTS } = await readAll(LOG);
const PLACE = { topic: 'events', partition: 0 };

function watching() {
  const pipeline = newPipeline();
  const offset = () => storedOffset(pipeline.store, PLACE);
  const ingest = (envelopes, offsets = {}) =>
    ingestBatch(
      pipeline,
      { topic: PLACE.topic, backfill: false },
      {
        partition: 0,
        records: envelopes.map((envelope, offset) => ({
          kind: 'event',
          offset: `${offset}`,
          envelope,
          backfill: false,
        })),
        previousOffset: offset(),
        nextOffset: `${offset()}+`,
        ...offsets,
      },
    );
  return { pipeline, store: pipeline.store, ingest, offset, summary: () => pipeline.summaryOf(EVENTS[0]) };
}

/** Nothing else would show that such an event is missing. */
const LOST = EVENTS.findIndex(({ name }) => name === EVENT.taskStart);

test('a hole in the sequence marks the run incomplete, until the missing event comes', () => {
  const { ingest, summary } = watching();
  ingest(EVENTS.toSpliced(LOST, 1));
  expect(summary()).toMatchObject({
    complete: false,
    warnings: [expect.stringContaining(`from number ${LOST}`)],
  });
  ingest([EVENTS[LOST]]);
  expect(summary()).toMatchObject({ complete: true, warnings: [] });
});

test.each([
  ['shipped', ({ ingest }) => ingest(EVENTS)],
  [
    'analyzed',
    ({ pipeline }) => analyzeLogs(pipeline, [LOG], { notify: false, onUnreadable: expect.unreachable }),
  ],
])(
  'a whole log that is %s fills the holes of a producer that numbered the run differently',
  async (_, read) => {
    const service = watching();
    service.ingest(EVENTS.slice(0, -1).map((envelope) => ({ ...envelope, seq: envelope.seq * 3 })));
    expect(service.summary().complete).toBe(false);
    await read(service);
    expect(service.summary().complete).toBe(true);
  },
);

test('a run is closed as silent only by a reader that has caught up with its own partition', async () => {
  const { pipeline, ingest, summary } = watching();
  ingest(
    EVENTS.slice(
      0,
      EVENTS.findIndex(({ name }) => name === EVENT.applicationEnd),
    ),
  );
  const isSilentAfter = async (place, minutes: number) => {
    await closeSilentRuns(
      pipeline,
      place,
      { caughtUpAt: performance.now() + minutes * 60_000 },
      textLog(() => {}),
    );
    return summary().warnings.join().includes('went silent');
  };
  expect(await isSilentAfter({ ...PLACE, partition: 1 }, 121)).toBe(false);
  expect(await isSilentAfter({ ...PLACE, topic: 'other' }, 121)).toBe(false);
  expect(await isSilentAfter(PLACE, 119)).toBe(false);
  expect(await isSilentAfter(PLACE, 121)).toBe(true);
});

test('a partition that is behind, or no longer ours, does not count as read', () => {
  const status = new StreamStatus();
  const before = performance.now();
  status.lag = new Map([
    [0, 5],
    [1, 0],
  ]);
  expect(status.caughtUpAt.get(0)).toBe(-Infinity);
  expect(status.caughtUpAt.get(1)).toBeGreaterThanOrEqual(before);
  status.lag = undefined;
  expect(status.caughtUpAt.size).toBe(0);
});

test('a batch from a member that has lost its partition changes nothing', () => {
  const { ingest, offset, store } = watching();
  expect(ingest([], { nextOffset: 'successor' })).toEqual([]);
  expect(ingest(EVENTS, { previousOffset: undefined, nextOffset: 'zombie' })).toBeUndefined();
  expect(offset()).toBe('successor');
  expect(store.all('SELECT * FROM applications')).toEqual([]);
});

test('a failure after the events are stored rolls back both the events and the offset', () => {
  const { ingest, offset, store } = watching();
  expect(() => ingest(EVENTS, { nextOffset: null })).toThrow('NOT NULL');
  expect([offset(), store.all('SELECT * FROM applications')]).toEqual([undefined, []]);
});

test('an event that cannot be stored is quarantined alone, and the rest of its batch is analyzed', () => {
  const { ingest, offset, store, summary } = watching();
  const task = EVENTS.find(({ name }) => name === EVENT.taskEnd);
  ingest(EVENTS.toSpliced(20, 0, { ...task, event: { ...task.event, 'Task Info': null } }));
  expect(listQuarantine(store, 10)).toMatchObject([
    { offset: '20', reason: 'storing or analyzing it failed (TypeError)' },
  ]);
  expect(offset()).toBeDefined();
  const clean = watching();
  clean.ingest(EVENTS);
  expect(summary()).toEqual(clean.summary());
});

test('a finding that is withdrawn while it is being published is published again, and a replay publishes nothing', () => {
  const { ingest, store } = watching();
  const waiting = () => unpublishedFindings(store, 100);
  ingest(EVENTS);
  const inFlight = waiting();
  const { run, scope, revision } = inFlight[0];
  storeVerdict({ store, run }, scope, { findings: [], explained: [], unchecked: [] });
  notePublished(store, inFlight);
  expect(waiting()).toContainEqual(expect.objectContaining({ status: 'withdrawn', revision: revision + 1 }));

  ingest(EVENTS);
  notePublished(store, waiting());
  ingest(EVENTS);
  expect(waiting()).toEqual([]);
});

test('ranges find the first hole in any order of arrival, and stay few', () => {
  const property = fc.property(fc.array(fc.array(fc.nat(20))), (batches) => {
    const ranges = batches.reduce(
      (all, batch) =>
        withRanges(
          all,
          batch.map((n) => [n, n]),
        ),
      [],
    );
    const numbers = batches.flat();
    const below = Array.from({ length: Math.max(0, ...numbers) }, (_, n) => n);
    expect(firstHole(ranges)).toBe(below.find((n) => !numbers.includes(n)));
  });
  fc.assert(property, { seed: 1 });
  const sparse = withRanges(
    [],
    Array.from({ length: 5000 }, (_, n) => [2 * n, 2 * n]),
  );
  expect([sparse.length, firstHole(sparse)]).toEqual([100, 1]);
});
