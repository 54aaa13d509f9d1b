import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIGINT, INT, STRING, type Value } from '../../src/engine/data-type.js';
import type { Fold } from '../../src/engine/expressions/aggregates/calls.js';
import { ascending, call, literal } from '../../src/engine/expressions/expression.js';
import { Meter } from '../../src/engine/operators/memory/meter.js';
import type { Operator } from '../../src/engine/operators/operator.js';
import { run } from '../../src/engine/operators/run.js';
import { readSegments, segmentsOf, writeMapOutput } from '../../src/engine/shuffle/map-output.js';
import { scratchFolder } from '../support/scratch.js';
import { asTexts, inputs, rowsIn, rowsOf, sortedBy, source } from './operator-rig.js';
import { inAnyOrder, RecordedSession } from './recorded-session.js';

const LIMIT = 64 * 1024;
const TYPES = [INT, STRING, BIGINT];
const [key, name, id] = inputs(TYPES);
const ROWS: Value[][] = Array.from({ length: 20_000 }, (_, i) => [
  i % 97 === 0 ? null : (i * 7919) % 9001,
  `name ${(i * 31) % 500}`,
  BigInt(i),
]);
const input = source(TYPES, ROWS);
const FOLDS = (['count', 'sum', 'first', 'last', 'list'] as const).map((fold): Fold => ({
  name: fold,
  input: id,
}));

function limited() {
  const folder = scratchFolder();
  return { folder, meter: new Meter(LIMIT, join(folder, 'task')) };
}

function joined(algorithm: 'hash' | 'merge'): Operator {
  const side = (rows: Value[][]) => ({
    input: algorithm === 'merge' ? sortedBy([key], TYPES, source(TYPES, rows)) : source(TYPES, rows),
    types: TYPES,
    keys: [key],
  });
  return {
    kind: 'join',
    algorithm,
    type: 'FullOuter',
    buildSide: 'right',
    stream: side(ROWS.slice(0, 5000)),
    build: side(ROWS.slice(4000, 10_000)),
  };
}

test.each<[string, Operator, 'in order' | 'in any order']>([
  ['a sort', sortedBy([name, key], TYPES, input), 'in order'],
  [
    'a sort on a computed key with many ties',
    sortedBy([call('%', INT, key, literal(3, INT))], TYPES, input),
    'in order',
  ],
  [
    'a sort under a large limit',
    { kind: 'sort', input, types: TYPES, order: [{ ...ascending(key), descending: true }], limit: 6000 },
    'in order',
  ],
  [
    'a final aggregate',
    { kind: 'aggregate', input, keys: [key], folds: FOLDS, partial: false },
    'in any order',
  ],
  ['a sort-merge join', joined('merge'), 'in any order'],
  ['a shuffled hash join', joined('hash'), 'in any order'],
])('%s gives the same rows when it spills, keeps to the limit and leaves no file', (_, operator, order) => {
  const { folder, meter } = limited();
  const unlimited = new Meter(Infinity, '');
  const [spilled, whole] = [meter, unlimited].map((used) => asTexts(rowsOf(operator, used)));
  if (order === 'in order') expect(spilled).toEqual(whole);
  else expect(spilled.sort()).toEqual(whole.sort());

  expect(meter.memorySpilled).toBeGreaterThan(LIMIT);
  expect(meter.diskSpilled).toBeGreaterThan(0);
  expect(meter.peakMemory).toBeLessThanOrEqual(LIMIT);
  expect(unlimited.diskSpilled).toBe(0);
  expect(unlimited.peakMemory).toBeGreaterThan(LIMIT);
  expect(readdirSync(folder)).toEqual([]);
});

test('a partial aggregate passes its groups on early, and only under pressure', () => {
  const partial: Operator = {
    kind: 'aggregate',
    input,
    keys: [key],
    folds: FOLDS.slice(0, 1),
    partial: true,
  };
  const { meter } = limited();
  const early = rowsOf(partial, meter);
  const groups = new Set(ROWS.map((row) => row[0])).size;

  expect(rowsOf(partial)).toHaveLength(groups);
  expect(early.length).toBeGreaterThan(groups);
  expect(early.reduce((sum, row) => sum + Number(row[1]), 0)).toBe(ROWS.length);
  expect(meter.peakMemory).toBeLessThanOrEqual(LIMIT);
  expect(meter.diskSpilled).toBe(0);
});

test('a map output that spilled gives each reducer the same rows', () => {
  const { folder, meter } = limited();
  const [spilled, whole] = [meter, new Meter(Infinity, '')].map((used) => {
    const output = writeMapOutput(
      join(folder, 'map'),
      run(input, used),
      { kind: 'hash', keys: [key], count: 3 },
      0,
      used,
    );
    return [0, 1, 2].map((reducer) =>
      asTexts(rowsIn(readSegments(TYPES, segmentsOf([output], reducer, reducer + 1)))),
    );
  });
  expect(spilled).toEqual(whole);
  expect(whole.flat()).toHaveLength(ROWS.length);
  expect(meter.diskSpilled).toBeGreaterThan(0);
  expect(meter.peakMemory).toBeLessThanOrEqual(LIMIT);
  expect(readdirSync(folder)).toEqual(['map']);
});

test('rows larger than the limit are sorted, shuffled and read back', () => {
  const { folder, meter } = limited();
  const giant = (n: number): Value[] => [
    n,
    Array.from({ length: 100_000 }, (_, i) => (i * i * n) % 9973).join(),
    0n,
  ];
  const sorted = sortedBy([key], TYPES, source(TYPES, [3, 1, 2].map(giant), 1));
  const output = writeMapOutput(
    join(folder, 'map'),
    run(sorted, meter),
    { kind: 'single', count: 1 },
    0,
    meter,
  );
  expect(rowsIn(readSegments(TYPES, segmentsOf([output])))).toEqual([1, 2, 3].map(giant));
});

test('spill files are removed when a limit abandons the operators that wrote them, or a row fails', () => {
  const { folder, meter } = limited();
  expect(rowsOf({ kind: 'limit', input: joined('merge'), limit: 1 }, meter)).toHaveLength(1);
  const failing: Operator = {
    kind: 'project',
    input: joined('hash'),
    values: [call('%', INT, key, literal(0, INT))],
  };
  expect(() => rowsOf(failing, meter)).toThrow(/BY_ZERO/);
  expect(meter.diskSpilled).toBeGreaterThan(0);
  expect(readdirSync(folder)).toEqual([]);
});

test.each(['MERGE', 'SHUFFLE_HASH'])(
  'a query with a %s join spills under spark.shufflewatch.memoryLimit, and its tasks say so',
  async (hint) => {
    const sql = `
    SELECT k % 7 AS bucket, count(DISTINCT total), count(DISTINCT name), sum(place), max(name) FROM (
      SELECT /*+ ${hint}(b) */ k, name, total, row_number() OVER (PARTITION BY k % 100 ORDER BY name) AS place
      FROM (SELECT id % 6000 AS k, sum(id) AS total FROM range(14000) GROUP BY 1) a
      LEFT JOIN (SELECT id * 2 AS k, concat('name ', id) AS name FROM range(9000)) b USING (k)
    ) WHERE name IS NOT NULL GROUP BY 1`;
    const outcomeUnder = async (limit: string) => {
      const session = new RecordedSession({
        'spark.shufflewatch.memoryLimit': limit,
        'spark.sql.shuffle.partitions': '2',
      });
      const rows = inAnyOrder((await session.last(sql)).rows());
      return {
        rows,
        spills: session.eventsOf('taskEnd').filter((task) => task['Task Metrics']!['Disk Bytes Spilled'] > 0)
          .length,
      };
    };
    const [tight, ample] = await Promise.all([outcomeUnder('256k'), outcomeUnder('1g')]);
    expect(ample.rows).toHaveLength(7);
    expect(tight.rows).toEqual(ample.rows);
    expect(tight.spills).toBeGreaterThan(0);
    expect(ample.spills).toBe(0);
  },
);
