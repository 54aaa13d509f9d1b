import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareValues } from '../../src/engine/columns/compare.js';
import { BOOLEAN, INT, type Value } from '../../src/engine/data-type.js';
import { call } from '../../src/engine/expressions/expression.js';
import { Meter } from '../../src/engine/operators/memory/meter.js';
import type { Operator, OperatorOf } from '../../src/engine/operators/operator.js';
import type { JoinType } from '../../src/engine/sql/ast.js';
import { scratchFolder } from '../support/scratch.js';
import { asTexts, inputs, rowsOf, source } from './operator-rig.js';

type Row = (number | null)[];
type Plan = Pick<OperatorOf<'join'>, 'type' | 'algorithm' | 'buildSide'> & { conditional: boolean };

const TYPES = [INT, INT];
const [leftKey, leftValue, rightKey, rightValue] = inputs([...TYPES, ...TYPES]);
const JOIN_TYPES: JoinType[] = [
  'Inner',
  'LeftOuter',
  'RightOuter',
  'FullOuter',
  'LeftSemi',
  'LeftAnti',
  'ExistenceJoin',
  'LeftSingle',
];

/** Joins on the first columns and, if `conditional`, on the left second column being the smaller. */
function joinOf(left: Row[], right: Row[], { conditional, ...plan }: Plan): OperatorOf<'join'> {
  const isLoop = plan.algorithm === 'loop';
  const side = (rows: Row[]) => ({
    input: source(TYPES, rows, 3),
    types: TYPES,
    keys: isLoop ? [] : [leftKey],
  });
  const conditions = [
    ...(isLoop ? [call('=', BOOLEAN, leftKey, rightKey)] : []),
    ...(conditional ? [call('<', BOOLEAN, leftValue, rightValue)] : []),
  ];
  const [stream, build] = plan.buildSide === 'right' ? [left, right] : [right, left];
  const condition = conditions.length > 1 ? call('and', BOOLEAN, ...conditions) : conditions[0];
  return { kind: 'join', ...plan, stream: side(stream), build: side(build), condition };
}

/** Gives nothing where the join must fail. */
function byDefinition(left: Row[], right: Row[], { type, conditional }: Plan): Value[][] | undefined {
  const match = (a: Row, b: Row) => a[0] !== null && a[0] === b[0] && (!conditional || a[1]! < b[1]!);
  const partners = (a: Row) => right.filter((b) => match(a, b));
  if (type === 'LeftSemi' || type === 'LeftAnti')
    return left.filter((a) => partners(a).length > 0 === (type === 'LeftSemi'));
  if (type === 'ExistenceJoin') return left.map((a) => [...a, partners(a).length > 0]);
  if (type === 'LeftSingle' && left.some((a) => partners(a).length > 1)) return undefined;
  const padding = /Left|Full/.test(type) ? [[null, null]] : [];
  const unmatched = /Right|Full/.test(type) ? right.filter((b) => !left.some((a) => match(a, b))) : [];
  return [
    ...left.flatMap((a) => (partners(a).length > 0 ? partners(a) : padding).map((b) => [...a, ...b])),
    ...unmatched.map((b) => [null, null, ...b]),
  ];
}

const table = fc
  .array(fc.tuple(fc.option(fc.nat(6)), fc.nat(4)), { maxLength: 14, size: 'max' })
  .map((rows) => rows.toSorted(compareValues));

test.each(['hash', 'merge', 'loop'] as const)(
  'a %s join of any type, built on either side, gives the rows of its definition',
  (algorithm) => {
    const prefix = join(scratchFolder(), 'task');
    const plans = fc.record({
      algorithm: fc.constant(algorithm),
      type: fc.constantFrom(...JOIN_TYPES),
      buildSide: fc.constantFrom('left' as const, 'right' as const),
      conditional: fc.boolean(),
    });
    fc.assert(
      fc.property(table, table, plans, fc.constantFrom(Infinity, 300), (left, right, plan, limit) => {
        const rows = () => rowsOf(joinOf(left, right, plan), new Meter(limit, prefix));
        const expected = byDefinition(left, right, plan);
        if (expected) expect(asTexts(rows()).sort()).toEqual(asTexts(expected).sort());
        else expect(rows).toThrow('SCALAR_SUBQUERY_TOO_MANY_ROWS');
      }),
      { seed: 3, numRuns: 400 },
    );
  },
);

test('a left outer join keeps its unmatched rows in their places, which a sort that it spares relies on', () => {
  const plan = { type: 'LeftOuter', algorithm: 'merge', buildSide: 'right', conditional: true } as const;
  fc.assert(
    fc.property(table, table, (left, right) => {
      expect(rowsOf(joinOf(left, right, plan))).toEqual(byDefinition(left, right, plan));
    }),
    { seed: 3 },
  );
});

test.each([
  { right: [], kept: [null, 1, 2] },
  { right: [1], kept: [2] },
  { right: [1, null], kept: [] },
])('NOT IN $right keeps $kept', ({ right, kept }) => {
  const rows = (keys: Row) => keys.map((key) => [key, 0]);
  const anti = joinOf(rows([null, 1, 2]), rows(right), {
    type: 'LeftAnti',
    algorithm: 'hash',
    buildSide: 'right',
    conditional: false,
  });
  expect(rowsOf({ ...anti, nullAware: true })).toEqual(rows(kept));
});

test('a sort-merge join with nothing to stream leaves its other side unread, as Spark does', () => {
  const plan = joinOf([], [], { type: 'Inner', algorithm: 'merge', buildSide: 'right', conditional: false });
  const input: Operator = { kind: 'range', start: 0n, step: 1n, count: 10 };
  const meter = new Meter(Infinity, '');
  expect(rowsOf({ ...plan, build: { ...plan.build, input } }, meter)).toEqual([]);
  expect(meter.inputRecords).toBe(0);
});
