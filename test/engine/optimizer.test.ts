import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { analyze } from '../../src/engine/analyzer/analyze.js';
import { joinKeys } from '../../src/engine/logical/join-keys.js';
import { optimize } from '../../src/engine/logical/optimizer/optimize.js';
import { inputsOf, type LogicalPlan, rangeLength } from '../../src/engine/logical/plan.js';
import type { NamedQuery } from '../../src/engine/sql/ast.js';
import { parseScript } from '../../src/engine/sql/parse-script.js';
import { Settings } from '../../src/spark/settings/settings.js';
import { LATEST_SPARK } from '../../src/spark/settings/version.js';

/** The queries of a recording, each with Spark's outline and a way to our plan. */
function recorded(name: string) {
  const file = new URL(`../fixtures/engine/plans/${name}.json`, import.meta.url);
  const views = new Map<string, NamedQuery>();
  const catalog = { find: (view: string) => views.get(view), open: () => undefined };
  return (JSON.parse(readFileSync(file, 'utf8')) as { sql: string; outline?: string }[]).flatMap((entry) => {
    const statement = parseScript(entry.sql)[0]!;
    if (statement.kind === 'createView') views.set(statement.view.alias.name, statement.view);
    if (statement.kind !== 'query') return [];
    return {
      ...entry,
      plan: () => optimize(analyze(statement.query, catalog, new Settings(LATEST_SPARK, {})).plan),
    };
  });
}

function outlineOf(plan: LogicalPlan): string {
  const inputs = inputsOf(plan).map(outlineOf).join(', ');
  if (plan.kind === 'project') return inputs;
  if (plan.kind === 'range') return String(rangeLength(plan));
  if (plan.kind === 'values') return `Values(${plan.rows.length})`;
  const name = plan.kind === 'join' ? plan.type : plan.kind === 'explode' ? 'generate' : plan.kind;
  return `${name[0]!.toUpperCase()}${name.slice(1)}(${inputs})`;
}

const nodesOf = (plan: LogicalPlan): LogicalPlan[] => [plan, ...inputsOf(plan).flatMap(nodesOf)];

test.each(recorded('optimizer'))('plans as Spark does $sql', ({ plan, outline }) => {
  expect(outlineOf(plan())).toBe(outline);
});

describe.each(recorded('tpch').map((query, i) => ({ ...query, number: i + 1 })))(
  'TPC-H query $number',
  ({ sql, plan, outline }) => {
    test('has the joins of Spark, in its order', () => {
      // Spark splits a DISTINCT aggregate in two only when it plans the operators.
      const ours = outlineOf(plan());
      expect(sql.includes('count(DISTINCT') ? ours.replace(/Aggregate\((Aggregate.*)\)/, '$1') : ours).toBe(
        outline,
      );
    });

    test('has keys for every join but that of NOT IN', () => {
      const keyless = nodesOf(plan()).flatMap((node) =>
        node.kind === 'join' && joinKeys(node).keys.left.length === 0 ? node.type : [],
      );
      expect(keyless).toEqual(sql.includes('NOT IN (SELECT') ? ['LeftAnti'] : []);
    });
  },
);
