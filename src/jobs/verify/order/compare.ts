/**
 * Whether a changed job keeps the order that the job asks for.
 *
 * The order in which rows happen to arrive proves nothing: tied rows move with the plan, and unsorted rows are often in
 * order by luck. So the two sorts are compared, in the cheapest way that settles it:
 *
 * 1. The change only tunes the plan, and leaves the sort in force.
 * 2. Both sort by the same output columns in the same directions. The changed job may add keys, which only break ties.
 * 3. Both sort in the same directions, and each row has the same key values in both jobs.
 * 4. Each row of the changed job has a rank that the original job could have given it.
 */
import { UserError } from '../../../base/user-error.js';
import { scrubText } from '../../../listener/redaction/scrub-text.js';
import type { Difference } from '../../../model/verification.js';
import { INTERRUPTED, type Engine } from '../../engine.js';
import { unmatchedRows, viewOf } from '../compare/outputs.js';
import { areAmong, classifyUnmatched } from '../compare/rows.js';
import type { SandboxRunner, Variant } from '../run/sandbox-runner.js';
import { onlyTunes } from '../sql/only-tunes.js';
import { contains, normalizedSql, sqlOf } from '../sql/token-tree.js';
import type { Sort } from './find-sorts.js';
import { isOutput, keyedQuery, limitOf, type KeyColumn, type KeyedQuery, type Shape } from './keyed-query.js';
import type { SortKey } from './query-parts.js';

/** A result or a write in one of the two jobs. */
export interface Ordered {
  readonly step: number;
  readonly sort: Sort | undefined;
  /** Undefined if the job failed before this statement. */
  readonly shape: Shape | undefined;
}

export interface OrderQuestion {
  readonly before: Ordered & { readonly sort: Sort };
  readonly after: Ordered;
  /** `swapped` means that the row counts are equal but the rows are not, which ties at a LIMIT may explain. */
  readonly rows: 'same' | 'swapped' | 'different';
}

export type OrderAnswer = Readonly<
  /** `explainsRows` is true if the swapped rows all tie at the LIMIT. */
  | { status: 'equal'; explainsRows: boolean }
  | { status: 'different'; difference: Difference }
  | { status: 'unproved'; reason: string }
>;

/** A question that the SQL cannot settle, with the queries that fetch the values of the sort keys. */
interface KeyCheck {
  readonly question: OrderQuestion;
  readonly before: KeyedQuery;
  readonly after: KeyedQuery;
  readonly width: number;
}

const KEPT: OrderAnswer = { status: 'equal', explainsRows: false };

/** Each job runs at most once more, to fetch the sort keys for all the questions together. */
export async function compareOrders(
  engine: Engine,
  runner: SandboxRunner,
  variants: Readonly<Record<'before' | 'after', Variant>>,
  questions: readonly OrderQuestion[],
): Promise<OrderAnswer[]> {
  const hasSameKeys = onlyTunes(variants.before.job.sql, variants.after.job.sql);
  const first = questions.map((question) => fromText(question, hasSameKeys));
  const keyChecks = first.filter((each) => 'question' in each);
  const copy = (side: 'before' | 'after'): ReturnType<SandboxRunner['copy']> =>
    runner.copy(
      variants[side],
      new Map(keyChecks.map((each) => [each.question[side].step, each[side].sql ?? ''])),
    );
  const [old, current] = [await copy('before'), await copy('after')];

  const answers: OrderAnswer[] = [];
  for (const each of first) {
    if (!('question' in each)) {
      answers.push(each);
      continue;
    }
    const { before, after, rows } = each.question;
    const views = [viewOf('old', old.folderOf(before.step)), viewOf('new', current.folderOf(after.step))];
    try {
      const isKept = (await haveSameKeyValues(engine, views, each)) || (await rankAlike(engine, views, each));
      answers.push(isKept ? { status: 'equal', explainsRows: rows === 'swapped' } : notKept(each.question));
    } catch (error) {
      if (!isFailedQuery(error)) throw error;
      const reason = scrubText(old.error ?? current.error ?? error.message);
      answers.push(rows === 'same' ? { status: 'unproved', reason } : notKept(each.question));
    }
  }
  return answers;
}

function fromText(question: OrderQuestion, hasSameKeys: boolean): OrderAnswer | KeyCheck {
  const { before, after, rows } = question;
  if (!after.sort || (before.sort.isTotal && !after.sort.isTotal)) return differing(question);
  const mayBeTies = rows === 'swapped' && limitOf(before.sort) !== undefined;
  if (hasSameKeys && !mayBeTies) return KEPT;
  if (!before.shape || !after.shape || before.sort.keys.some(isRandom))
    return startsWith(after.sort.keys, before.sort.keys, isSpelledAlike) ? KEPT : differing(question);

  const [old, current] = [keyedQuery(before.sort, before.shape), keyedQuery(after.sort, after.shape)];
  const isSameOutput = (a: KeyColumn, b: KeyColumn): boolean =>
    isOutput(a) && a.column === b.column && haveSameDirection(a, b);
  if (!mayBeTies && startsWith(current.keys, old.keys, isSameOutput)) return KEPT;
  if (!mayBeTies && rows !== 'same') return notKept(question);
  if (old.sql === undefined || current.sql === undefined)
    return { status: 'unproved', reason: 'a column list renames its columns after they are sorted' };
  return { question, before: old, after: current, width: before.shape.columns.length };
}

const isFailedQuery = (error: unknown): error is UserError =>
  error instanceof UserError && !error.message.includes(INTERRUPTED);

const cellsOf = ({ width }: KeyCheck): string => Array.from({ length: width }, (_, i) => `c${i}`).join(', ');

async function haveSameKeyValues(
  engine: Engine,
  views: readonly string[],
  keyCheck: KeyCheck,
): Promise<boolean> {
  const { before, after } = keyCheck;
  if (!startsWith(after.keys, before.keys, haveSameDirection)) return false;
  const select = (view: string, { keys }: KeyedQuery): string => {
    // The type is compared too: 10 and '10' compare as equal, but they sort differently.
    const values = keys
      .slice(0, before.keys.length)
      .map(({ column }, i) => `${column} AS key${i}, typeof(${column}) AS type${i}`);
    return `SELECT ${cellsOf(keyCheck)}, ${values.join(', ')} FROM ${view}`;
  };
  try {
    const { lost, gained, types } = await unmatchedRows(
      engine,
      views,
      select('old', before),
      select('new', after),
    );
    return classifyUnmatched(lost, gained, types).status !== 'different';
  } catch (error) {
    // Keys of different types, such as a day's number and its date, cannot be compared, but may still give the same
    // ranks.
    if (isFailedQuery(error)) return false;
    throw error;
  }
}

/** Whether both sorts give each row the same rank. All the rows pass through one task. */
async function rankAlike(engine: Engine, views: readonly string[], keyCheck: KeyCheck): Promise<boolean> {
  const { question, before, after } = keyCheck;
  const cells = cellsOf(keyCheck);
  const ranked = (view: string, { keys }: KeyedQuery, sort: Sort | undefined): string => {
    const order = keys.map(
      (key) => `${key.column} ${key.descending ? 'DESC' : 'ASC'} NULLS ${key.nullsFirst ? 'FIRST' : 'LAST'}`,
    );
    const limit = sort && limitOf(sort);
    const all = `SELECT ${cells}, '${view}' AS side, rank() OVER (ORDER BY ${order.join(', ')}) AS place FROM ${view}`;
    return limit === undefined ? all : `SELECT * FROM (${all}) WHERE place <= ${limit}`;
  };
  // A row's `tie` is the rank at which the original job's group of tied rows around it begins.
  const ties = `CREATE TEMPORARY VIEW ties AS
    SELECT ${cells}, side, max(if(side = 'old', place, NULL)) OVER (ORDER BY place) AS tie
    FROM (${ranked('old', before, question.before.sort)} UNION ALL ${ranked('new', after, question.after.sort)})`;
  const select = (view: string): string => `SELECT ${cells}, tie FROM ties WHERE side = '${view}'`;
  const { lost, gained, types } = await unmatchedRows(engine, [...views, ties], select('old'), select('new'));
  return areAmong(gained, lost, types);
}

/** If the rows differ, that is reported by itself, and an identically written sort is not blamed as well. */
function notKept(question: OrderQuestion): OrderAnswer {
  const { before, after, rows } = question;
  if (!startsWith(after.sort?.keys ?? [], before.sort.keys, isSpelledAlike)) return differing(question);
  return rows === 'same' ? differing(question, ' with different values in the sort keys') : KEPT;
}

function differing({ before, after }: OrderQuestion, remark = ''): OrderAnswer {
  const described = ({ query, isTotal }: Sort): string =>
    scrubText(sqlOf(query.sortClauses)) + (isTotal ? '' : ' (within each partition)');
  return {
    status: 'different',
    difference: {
      aspect: 'order',
      before: described(before.sort),
      after: after.sort ? described(after.sort) + remark : null,
    },
  };
}

function startsWith<Key>(
  keys: readonly Key[],
  start: readonly Key[],
  isSame: (a: Key, b: Key) => boolean,
): boolean {
  return start.every((key, i) => keys[i] !== undefined && isSame(key, keys[i]));
}

const haveSameDirection = (a: Omit<SortKey, 'value'>, b: Omit<SortKey, 'value'>): boolean =>
  a.descending === b.descending && a.nullsFirst === b.nullsFirst;

const isSpelledAlike = (a: SortKey, b: SortKey): boolean =>
  haveSameDirection(a, b) && normalizedSql(a.value) === normalizedSql(b.value);

/** A random key has different values in every run. */
const isRandom = ({ value }: SortKey): boolean =>
  contains(
    value,
    (nodes, at) => /^(RAND|RANDN|RANDOM|UUID)$/.test(nodes[at]?.word ?? '') && nodes[at + 1]?.word === '(',
  );
