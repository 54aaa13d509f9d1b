import fc from 'fast-check';
import { expect, test } from 'vitest';
import { batchOf } from '../../src/engine/columns/builder.js';
import { hashRows } from '../../src/engine/columns/murmur3.js';
import { arrayOf, INT, STRING } from '../../src/engine/data-type.js';
import { HotKeyCounter } from '../../src/engine/evidence/hot-keys.js';
import { LargestRowFinder } from '../../src/engine/evidence/largest-row.js';
import { rowSizes } from '../../src/engine/shuffle/unsafe-row.js';
import { gather, newSession } from '../support/library.js';

test('a key with a twentieth of the rows is found wherever they lie, nearly whole and never overcounted', () => {
  const keys = fc.record({ hot: fc.integer(), start: fc.nat(19_000), scattered: fc.boolean() });
  fc.assert(
    fc.property(keys, ({ hot, start, scattered }) => {
      const isHot = (i) => (scattered ? i % 20 === start % 20 : i >= start && i < start + 1000);
      const all = Array.from({ length: 20_000 }, (_, i) => [isHot(i) ? hot : (hot + 1 + i) | 0]);
      const counter = new HotKeyCounter([{ name: 'k', isSecret: false }]);
      for (let at = 0; at < all.length; at += 4096) {
        const batch = batchOf([INT], all.slice(at, at + 4096));
        counter.count({ keys: batch, hashes: hashRows(batch) }, rowSizes(batch));
      }
      const [found, ...others] = counter.hotKeys();
      expect([found.key, others]).toEqual([[{ name: 'k', value: `${hot}` }], []]);
      expect(found.rows).toBeLessThanOrEqual(1000);
      expect(found.rows).toBeGreaterThan(900);
    }),
    { seed: 5, numRuns: 20 },
  );
});

test('a row that is giant through many small elements is seen as it is read', () => {
  const finder = new LargestRowFinder('input');
  const batch = batchOf(
    [STRING, arrayOf(STRING)],
    [
      ['a', []],
      ['b', Array(20_000).fill('x')],
    ],
  );
  const passed = [
    ...finder.watch([batch], {
      columns: ['name', 'tags'],
      keys: [],
      keyColumns: [{ name: 'name', isSecret: false, position: 0 }],
    }),
  ];
  expect(passed).toEqual([batch]);
  expect(finder.found).toMatchObject({
    bytes: rowSizes(batch)[1],
    column: 'tags',
    key: [{ name: 'name', value: 'b' }],
  });
});

const NOTES = `SELECT sum(length(note)) FROM (
  SELECT /*+ REPARTITION(2, k) */ k, note FROM (
    SELECT concat(repeat('k', 200), id) AS k, repeat('x', IF(id = 7, 400000, 8)) AS note FROM range(0, 10, 1, 2)))`;

test('each task reports its largest row, and only a large one has a key, cut short', async () => {
  const session = await newSession();
  const events = gather(session, 'largestRows');
  await session.sql(NOTES).collect();
  const giant = {
    bytes: 24 + 208 + 400_000,
    column: 'note',
    columnBytes: 400_000,
    key: [{ name: 'k', value: `${'k'.repeat(99)}…` }],
  };
  expect(events[0].rows).toEqual([
    { taskId: 0, flow: 'shuffleWrite', bytes: 24 + 208 + 8, column: 'k', columnBytes: 208, key: [] },
    { taskId: 1, flow: 'shuffleWrite', ...giant },
  ]);
  expect(events[1].rows.filter(({ flow }) => flow === 'shuffleRead')).toMatchObject([giant]);
});

test("hot keys are added up over a shuffle's map tasks, and an even shuffle has none", async () => {
  const session = await newSession();
  const events = gather(session, 'hotKeys');
  const ids = session.range(0, 20_000, 1, 4);
  await ids.repartition(4, 'id').toArrow();
  await ids.createOrReplaceTempView('ids');
  await session.sql('SELECT IF(id % 2 = 0, NULL, id) AS k FROM ids').repartition(4, 'k').toArrow();
  expect(events).toMatchObject([
    {
      rows: 20_000,
      bytes: 320_000,
      keys: [{ key: [{ name: 'k', value: null }], rows: 10_000, bytes: 160_000 }],
    },
  ]);
});

test('a setting keeps rows and keys out of the events', async () => {
  const session = await newSession({ 'spark.shufflewatch.rowEvidence.enabled': false });
  const events = gather(session, 'event');
  await session.sql(NOTES).collect();
  expect(events.filter(({ Event }) => /LargestRows|HotKeys/.test(Event))).toEqual([]);
});
