/** Random tables through every join strategy and adaptive setting, against loops over plain arrays. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inAnyOrder, RecordedSession } from './recorded-session.js';

type Cell = number | null;
type Row = [key: Cell, value: Cell];

const cell = fc.option(fc.integer({ min: -2, max: 4 }), { freq: 4 });
const table = fc.array(fc.tuple(cell, cell), { maxLength: 12 });
const settings = fc.record({
  'spark.sql.adaptive.enabled': fc.constantFrom(true, true, false),
  'spark.sql.shuffle.partitions': fc.constantFrom(1, 3, 16),
  'spark.sql.autoBroadcastJoinThreshold': fc.constantFrom(-1, 100, '1m'),
  'spark.sql.adaptive.autoBroadcastJoinThreshold': fc.constantFrom(-1, 100, '1m'),
  'spark.sql.adaptive.coalescePartitions.enabled': fc.boolean(),
  'spark.sql.adaptive.coalescePartitions.minPartitionSize': fc.constantFrom(1, '1m'),
  'spark.sql.adaptive.advisoryPartitionSizeInBytes': fc.constantFrom(150, '64m'),
  'spark.sql.adaptive.localShuffleReader.enabled': fc.boolean(),
});

const set = (values: object): string =>
  Object.entries(values)
    .map(([key, value]) => `SET ${key}=${value};`)
    .join('');

/** A view of the rows in several partitions. The filtered row gives even an empty one its types. */
function view(name: string, rows: Row[], hint = ''): string {
  const parts = [0, 1, 2].map((part) => {
    const values = rows.filter((_, i) => i % 3 === part).map(([k, v]) => `, (${k}, ${v}, true)`);
    return `SELECT k, v FROM VALUES (0, 0, false)${values.join('')} AS t(k, v, real) WHERE real`;
  });
  return `CREATE OR REPLACE TEMP VIEW ${name} AS SELECT ${hint} * FROM (${parts.join(' UNION ALL ')});`;
}

const CONDITIONS: Record<string, (l: Row, r: Row) => boolean> = {
  true: () => true,
  'l.v < r.v': ([, a], [, b]) => a !== null && b !== null && a < b,
  'l.v = r.v': ([, a], [, b]) => a !== null && a === b,
  'l.v > 0': ([, a]) => a !== null && a > 0,
  'r.v > 0': (_, [, b]) => b !== null && b > 0,
  'r.v IS NULL': (_, [, b]) => b === null,
};
const condition = fc.constantFrom(...Object.keys(CONDITIONS));

function join(type: string, left: Row[], right: Row[], on: string): [Row, Row][] {
  const matches = (l: Row, r: Row): boolean => l[0] !== null && l[0] === r[0] && CONDITIONS[on]!(l, r);
  const padded = (rows: Row[]): [Row, Row][] => rows.map((row) => [row, [null, null]]);
  const lonelyLeft = padded(left.filter((l) => !right.some((r) => matches(l, r))));
  if (type === 'ANTI') return lonelyLeft;
  if (type === 'SEMI') return padded(left.filter((l) => right.some((r) => matches(l, r))));
  const lonelyRight = padded(right.filter((r) => !left.some((l) => matches(l, r)))).map(
    ([r, l]): [Row, Row] => [l, r],
  );
  return [
    ...left.flatMap((l) => right.filter((r) => matches(l, r)).map((r): [Row, Row] => [l, r])),
    ...(['LEFT', 'FULL'].includes(type) ? lonelyLeft : []),
    ...(['RIGHT', 'FULL'].includes(type) ? lonelyRight : []),
  ];
}

function groups<T>(rows: T[], keyOf: (row: T) => Cell): [Cell, T[]][] {
  return [...new Set(rows.map(keyOf))].map((key) => [key, rows.filter((row) => keyOf(row) === key)]);
}

test.each(['INNER', 'LEFT', 'RIGHT', 'FULL', 'SEMI', 'ANTI'])(
  'a %s join gives the same rows under every strategy and setting',
  async (type) => {
    const session = new RecordedSession();
    const seesRight = type !== 'SEMI' && type !== 'ANTI';
    const inputs = fc.record({
      left: table,
      right: table,
      settings,
      on: condition,
      where: condition.filter((text) => seesRight || !text.includes('r.')),
      hint: fc.constantFrom(
        '',
        '',
        '',
        'BROADCAST(l)',
        'BROADCAST(r)',
        'MERGE(l)',
        'SHUFFLE_HASH(l)',
        'SHUFFLE_HASH(r)',
      ),
      layout: fc.constantFrom('', '/*+ REPARTITION(k) */', '/*+ REPARTITION(5, k) */'),
      groupSide: fc.constantFrom(0, seesRight ? 1 : 0),
    });
    const property = fc.asyncProperty(
      inputs,
      async ({ left, right, settings, on, where, hint, layout, groupSide }) => {
        const expected = join(type, left, right, on).filter(([l, r]) => CONDITIONS[where]!(l, r));
        const query = (columns: string): string =>
          `SELECT /*+ ${hint} */ ${columns} FROM l ${type} JOIN r ON l.k = r.k AND ${on} WHERE ${where}`;
        const joined = await session.last(
          set(settings) + view('l', left, layout) + view('r', right) + query('*'),
        );
        expect(inAnyOrder(joined.rows())).toEqual(
          inAnyOrder(expected.map(([l, r]) => (seesRight ? [...l, ...r] : l))),
        );

        // Grouping by a join key is right only if the planner's claims about partitioning are.
        const counted = await session.last(`${query(`${'lr'[groupSide]}.k, count(*)`)} GROUP BY 1`);
        const counts = groups(expected, (pair) => pair[groupSide]![0]).map(([key, rows]) => [
          key,
          rows.length,
        ]);
        expect(inAnyOrder(counted.rows())).toEqual(inAnyOrder(counts));
      },
    );
    await fc.assert(property, { seed: 20, numRuns: 40 });
  },
);

test('grouping, sorting and limiting give the same rows under every setting', async () => {
  const session = new RecordedSession();
  const property = fc.asyncProperty(
    table,
    settings,
    fc.option(fc.nat(4), { freq: 2 }),
    async (rows, settings, limit) => {
      const query = `SELECT k, count(*), count(DISTINCT v), sum(v), max(v) FROM t GROUP BY k ORDER BY k DESC LIMIT ${limit ?? 'ALL'}`;
      const expected = groups(rows, ([key]) => key)
        .sort(([a], [b]) => (b ?? -Infinity) - (a ?? -Infinity))
        .map(([key, members]) => {
          const values = members.flatMap(([, value]) => value ?? []);
          const folded =
            values.length > 0 ? [values.reduce((a, b) => a + b), Math.max(...values)] : [null, null];
          return [key, members.length, new Set(values).size, ...folded];
        });
      const result = await session.last(set(settings) + view('t', rows) + query);
      expect(result.rows()).toEqual(expected.slice(0, limit ?? undefined));
    },
  );
  await fc.assert(property, { seed: 20, numRuns: 60 });
});

test('a sort of many batches over many partitions is in order and loses nothing', async () => {
  const session = new RecordedSession({
    'spark.sql.adaptive.enabled': 'false',
    'spark.sql.shuffle.partitions': '5',
  });
  const result = await session.last('SELECT id * 7919 % 30011 AS n FROM range(0, 30011, 1, 3) ORDER BY n');
  expect(result.rows().flat()).toEqual(Array.from({ length: 30011 }, (_, n) => n));

  const reads = session
    .eventsOf('taskEnd')
    .slice(-5)
    .map((task) => task['Task Metrics']!['Shuffle Read Metrics']!['Total Records Read']);
  expect(Math.max(...reads)).toBeLessThan(2 * Math.min(...reads));
});
