/**
 * GROUP BY. The aggregate outputs its keys and its aggregate calls, and the clauses above it are rewritten to read
 * those columns.
 */
import { type Position, SqlError } from '../../../spark/sql/sql-error.js';
import { BIGINT, BOOLEAN, INT, TINYINT } from '../../data-type.js';
import { display } from '../../expressions/display.js';
import {
  aggregatesIn,
  type Attribute,
  attributesOf,
  call,
  type Expression,
  identityOf,
  includes,
  literal,
  type Named,
  newAttribute,
  passThrough,
  rewrite,
  sizeOf,
  withoutDuplicates,
} from '../../expressions/expression.js';
import type { Translate } from '../../logical/plan-expressions.js';
import { type LogicalPlan, named, outputOf, project } from '../../logical/plan.js';
import type { ClauseResolver } from '../clauses/clause-resolver.js';
import type { Step } from '../clauses/deferred.js';
import { canonicalFormOf } from '../expressions/canonical-form.js';
import { refuseMaps } from '../expressions/refuse-maps.js';

/** A grouping id has one bit for each key, and is a BIGINT. */
const MAX_KEYS_IN_SETS = 63;

export interface Grouping {
  readonly keys: readonly Expression[];
  readonly sets?: readonly (readonly Expression[])[];
}

export interface Grouped {
  readonly plan: LogicalPlan;
  /** Fails for a column that does not have one value in a group. */
  readonly translate: Translate;
}

/** `results` are all the expressions that will be computed for each group. */
export function group(
  input: LogicalPlan,
  grouping: Grouping,
  results: readonly Expression[],
  resolver: ClauseResolver,
  position: Position,
): Grouped {
  const { deferred } = resolver;
  const values = [...new Map(grouping.keys.map((key) => [canonicalFormOf(key), key])).values()];
  refuseMaps(values, 'GROUP BY', position);
  const calls = withoutDuplicates(deferred.withInputs(results).flatMap(aggregatesIn));
  resolver.checkForRow(values, 'GROUP BY', { position });
  resolver.checkForRow(
    calls.flatMap(({ args }) => args),
    'an aggregate function',
    { position },
  );

  const rows = deferred.compute(input, [...values, ...calls]);
  const [ungrouped, available] = [outputOf(input), outputOf(rows)];
  const keyColumns = values.map((key) =>
    key.kind === 'attribute' && includes(ungrouped, key)
      ? passThrough(key)
      : named('_groupingexpression', key),
  );
  const computed = keyColumns.filter(({ attribute }) => !includes(available, attribute));
  const keyed = project(rows, [...available.map(passThrough), ...computed]);
  const { child, keys } = grouping.sets
    ? expand(keyed, keyColumns, grouping.sets, position)
    : { child: keyed, keys: attributesOf(keyColumns) };

  const callColumns = calls.map((value) => named(display(value, 'name'), value));
  const keyOf = new Map(values.map((value, i) => [canonicalFormOf(value), keys[i]!]));
  const callOf = new Map(callColumns.map(({ value, attribute }) => [identityOf(value), attribute]));
  // Comparing meanings is costly, and most keys are bare columns.
  const keySizes = new Set(values.map(sizeOf));
  const overGroup = (node: Expression): Expression | undefined => {
    if (node.kind === 'literal' && !grouping.sets) return node;
    const step = deferred.stepOf(node);
    if (step?.kind === 'grouping function' && grouping.sets)
      return fromGroupingId(step, values, keys[values.length]!);
    if (node.kind === 'aggregate') return callOf.get(identityOf(node));
    const output = keySizes.has(sizeOf(node)) ? keyOf.get(canonicalFormOf(node)) : undefined;
    if (output || node.kind !== 'attribute' || !includes(ungrouped, node)) return output;
    throw new SqlError(
      `The column ${node.name} is neither in GROUP BY nor inside an aggregate function`,
      position,
    );
  };
  return {
    plan: { kind: 'aggregate', child, keys, columns: [...keys.map(passThrough), ...callColumns] },
    translate: (expression) => rewrite(expression, overGroup),
  };
}

/**
 * Copies each row once for each grouping set, with NULL for the keys that the set leaves out, and an id that
 * identifies those keys.
 */
function expand(
  input: LogicalPlan,
  keyColumns: readonly Named[],
  sets: NonNullable<Grouping['sets']>,
  position: Position,
): { child: LogicalPlan; keys: Attribute[] } {
  if (keyColumns.length > MAX_KEYS_IN_SETS)
    throw new SqlError(`Grouping sets can have at most ${MAX_KEYS_IN_SETS} keys`, position);
  const meanings = keyColumns.map(({ value }) => canonicalFormOf(value));
  const stray = sets.flat().find((member) => !meanings.includes(canonicalFormOf(member)));
  if (stray)
    throw new SqlError(`${display(stray, 'name')} is in a grouping set but not in GROUP BY`, position);

  const absences = sets
    .map((set) => set.map(canonicalFormOf))
    .map((set) => meanings.map((key) => !set.includes(key)));
  const ids = absences.map((absent) => absent.reduce((id, bit) => id * 2n + BigInt(bit), 0n));
  // A set that is listed twice gives its groups twice.
  const hasRepeats = new Set(ids).size < ids.length;
  const keys = [
    ...keyColumns.map(({ attribute: { name, type } }) => newAttribute(name, type)),
    newAttribute('spark_grouping_id', BIGINT, false),
    ...(hasRepeats ? [newAttribute('_gen_grouping_pos', INT, false)] : []),
  ];
  const passed = outputOf(input);
  const projections = absences.map((absent, set) => [
    ...passed,
    ...keyColumns.map(({ attribute }, i) => (absent[i] ? literal(null, attribute.type) : attribute)),
    literal(ids[set]!, BIGINT),
    ...(hasRepeats ? [literal(set, INT)] : []),
  ]);
  return { child: { kind: 'expand', child: input, projections, columns: [...passed, ...keys] }, keys };
}

function fromGroupingId(
  { name, args, position }: Extract<Step, { kind: 'grouping function' }>,
  keys: readonly Expression[],
  id: Attribute,
): Expression {
  const indexes = args.map((arg) => keys.map(canonicalFormOf).indexOf(canonicalFormOf(arg)));
  if (name === 'grouping_id') {
    if (args.length === 0 || indexes.join() === [...keys.keys()].join()) return id;
    throw new SqlError(
      'grouping_id takes either no arguments, or all the keys of GROUP BY in their order',
      position,
    );
  }
  if (indexes.length !== 1 || indexes[0] === -1)
    throw new SqlError('grouping takes one key of GROUP BY', position);
  const bit = literal(1n << BigInt(keys.length - 1 - indexes[0]!), BIGINT);
  const isAbsent = call('=', BOOLEAN, call('&', BIGINT, id, bit), bit);
  return call('if', TINYINT, isAbsent, literal(1, TINYINT), literal(0, TINYINT));
}
