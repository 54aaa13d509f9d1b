import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { resolveScalar } from '../../src/engine/analyzer/expressions/resolve-expression.js';
import { fieldOf } from '../../src/engine/analyzer/names/scope.js';
import { batchOf } from '../../src/engine/columns/builder.js';
import { valueAt } from '../../src/engine/columns/column.js';
import { BOOLEAN, DATE, decimalOf, INT, STRING, type Value } from '../../src/engine/data-type.js';
import { display } from '../../src/engine/expressions/display.js';
import { bind, type Expression, newAttribute } from '../../src/engine/expressions/expression.js';
import { evaluate } from '../../src/engine/expressions/kernel/kernel.js';
import { Session } from '../../src/engine/index.js';
import { foldConstants } from '../../src/engine/logical/optimizer/constants/fold-constants.js';
import type { Logical } from '../../src/engine/logical/plan.js';
import { cursorOver } from '../../src/engine/sql/grammar.js';
import { civilOf, daysOf } from '../../src/engine/values/datetime/calendar.js';

const SEEDED = { seed: 5, numRuns: 300 };
const COLUMNS = Object.entries({ n: INT, m: decimalOf(4, 2), b: BOOLEAN, s: STRING, p: STRING, d: DATE }).map(
  ([name, type]) => newAttribute(name, type),
);

const resolved = (sql: string) => resolveScalar(cursorOver(sql).expression(), COLUMNS.map(fieldOf), 'a test');

function folded(condition: Expression) {
  const child = { kind: 'values', columns: COLUMNS, rows: [] } as const;
  return (foldConstants({ kind: 'filter', child, condition }) as Logical<'filter'>).condition;
}

function valuesOver(expression: Expression, rows: Record<string, Value>[]) {
  const batch = batchOf(
    COLUMNS.map(({ type }) => type),
    rows.map((row) => COLUMNS.map(({ name }) => row[name] ?? null)),
  );
  const column = evaluate(bind(expression, COLUMNS), batch);
  return rows.map((_, row) => valueAt(column, row));
}

const session = new Session({ appName: 'scalars' });
afterAll(() => session.stop());

test('the calendar agrees with JavaScript’s, in both directions', () => {
  const agrees = fc.property(fc.integer({ min: -5_000_000, max: 5_000_000 }), (days) => {
    const date = new Date(days * 86_400_000);
    const { year, month, day } = civilOf(days);
    expect([year, month, day]).toEqual([date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()]);
    expect(daysOf(year, month, day)).toBe(days);
  });
  fc.assert(agrees, SEEDED);
});

test('LIKE matches what a regular expression does, on bytes and on decoded strings', () => {
  const text = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 5 });
  const texts = fc.array(text('a', 'é', '😀'), { minLength: 8 });
  const agrees = fc.property(text('a', 'é', '😀', '%', '%', '_'), texts, (p, strings) => {
    const regex = new RegExp(`^${p.replaceAll('%', '.*').replaceAll('_', '.')}$`, 'u');
    const rows = strings.map((s) => ({ s, p }));
    const constant = resolved(`s LIKE '${p}'`);
    for (const expression of [constant, folded(constant), resolved('s LIKE p')])
      expect(valuesOver(expression, rows)).toEqual(strings.map((s) => regex.test(s)));
  });
  fc.assert(agrees, SEEDED);
});

test('folding a condition changes its value for no row', () => {
  const number = fc.constantFrom('n', 'm', '1', '2L', '1.5', '-0.995', '1.00', '1.5D', '3000000000', 'NULL');
  const words = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts);
  const { condition } = fc.letrec<{ condition: string }>((self) => ({
    condition: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('b', 'true', 'false', 'boolean(NULL)', 'n IS NULL'),
      words(number, fc.constantFrom('=', '<', '<=', '>', '>=', '<=>'), number).map((parts) =>
        parts.join(' '),
      ),
      words(number, number, number).map(([a, b, c]) => `${a} IN (${b}, ${c})`),
      words(self('condition'), fc.constantFrom('AND', 'OR', '='), self('condition')).map(
        ([a, op, b]) => `(${a}) ${op} (${b})`,
      ),
      self('condition').map((a) => `NOT (${a})`),
      words(self('condition'), self('condition'), self('condition')).chain(([a, b, c]) =>
        fc.constantFrom(
          `if(${a}, ${b}, ${c})`,
          `coalesce(${a}, ${b}, ${c})`,
          `CASE WHEN ${a} THEN ${b} WHEN ${c} THEN b END`,
        ),
      ),
    ),
  }));
  const rows = [null, -1, 0, 1, 2].flatMap((n) =>
    [null, -100n, -99n, 100n, 150n].flatMap((m) => [null, true, false].map((b) => ({ n, m, b }))),
  );
  const keeps = fc.property(condition, (sql) => {
    expect(valuesOver(folded(resolved(sql)), rows)).toEqual(valuesOver(resolved(sql), rows));
  });
  fc.assert(keeps, SEEDED);
});

test.each([
  ['n > 5L', '(n > 5)'],
  ['1.5 <= n', '(n >= 2)'],
  ['m BETWEEN 0.06 - 0.01 AND 1', '((m >= 0.05) AND (m <= 1.00))'],
  ["n IN ('1', 2L)", 'n IN (1,2)'],
  ["d <= DATE '1998-12-01' - INTERVAL '90' DAY", '(d <= 1998-09-02)'],
  ["NOT (d < '2020-01-01' OR s IS NULL) AND true", '((d >= 2020-01-01) AND isnotnull(s))'],
  ["s LIKE 'ab%'", 'StartsWith(s, ab)'],
])('%s is folded to a test of the bare column', (sql, expected) => {
  expect(display(folded(resolved(sql))).replace(/#\d+/g, '')).toBe(expected);
});

test.each([
  ["'a' RLIKE 'a++'", '++ in a regular expression', 12],
  ["'a' RLIKE '(?>a)'", '(?> in a regular expression', 12],
  ["'a' RLIKE '[a-z&&[^b]]'", '&& inside brackets', 12],
  ["'a' RLIKE '(?i)é'", 'letters beyond ASCII', 12],
  ["date_format(now(), 'zzzz')", 'zzzz in a datetime pattern', 8],
  ["to_timestamp('20240105103000123', 'yyyyMMddHHmmssSSS')", 'a fraction with no separator', 8],
  ["format_string('%tY', 1)", '%t in format_string', 8],
  ["format_number(1, '#.0')", 'a pattern in format_number', 8],
  ["lpad(X'01', 3)", 'on BINARY', 8],
  ["get_json_object('[]', '$[*][*]')", 'several [*]', 8],
  ["TIME '10:00'", 'TIME literals', 8],
  ['CAST(1 AS VARIANT)', 'the type VARIANT', 18],
])('%s is refused by name, with its position', async (expression, feature, column) => {
  await expect(session.sql(`SELECT ${expression}`)).rejects.toMatchObject({
    message: expect.stringMatching(new RegExp(`does not support .*${feature.replace(/\W/g, '\\$&')}`)),
    position: { line: 1, column },
  });
});

test.each([
  "repeat('ab', 2000000000)",
  'array_repeat(1, 2000000000)',
  "sequence(DATE '0001-01-01', DATE '99999-01-01')",
])('%s is refused for its size', async (expression) => {
  await expect(session.sql(`SELECT ${expression}`)).rejects.toThrow(/over the limit/);
});

test('a TIMESTAMP literal is read in the zone that its script has set', async () => {
  const results = [];
  const script = "SET spark.sql.session.timeZone=Asia/Tokyo; SELECT TIMESTAMP '2020-01-01 09:00:00'";
  for await (const result of session.script(script)) results.push(result.rows());
  expect(results).toEqual([[['2020-01-01T00:00:00Z']]]);
});

test('a JavaScript function may be a grouping key and the argument of an aggregate', async () => {
  session.registerFunction('half', { returns: 'int', apply: (value) => Math.floor(Number(value) / 2) });
  const result = await session.sql(
    'SELECT half(id), sum(half(id + 1)) FROM range(4) GROUP BY half(id) ORDER BY 1',
  );
  expect(result.columns).toEqual(['half(id)', 'sum(half((id + 1)))']);
  expect(result.rows()).toEqual([
    [0, 1],
    [1, 3],
  ]);
});
