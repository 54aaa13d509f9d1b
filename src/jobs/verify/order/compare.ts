/**
 * Whether a changed job keeps the order that the job asks for.
 *
 * The order in which rows happen to arrive proves nothing: ties move with the plan, and unsorted rows are often in
 * order by luck. So the two sorts are compared, in the cheapest way that settles it:
 *
 * 1. The change only tunes the plan, and leaves the sort in force.
 * 2. Both sort by the same output columns in the same directions. The changed job may add keys, which only break ties.
 * 3. They have the same directions, and each row has the same key values in both.
 * 4. Each row of the changed job ranks where the job could have put it.
 */
import { scrubText } from '../../../listener/redaction/scrub-text.js';
import { UserError } from '../../../base/user-error.js';
import type { Difference } from '../../../model/verification.js';
import { INTERRUPTED, type Engine } from '../../engine.js';
import { unmatchedRows, viewOf } from '../compare/outputs.js';
import { areAmong, judge } from '../compare/rows.js';
import { onlyTunes } from '../sql/only-tunes.js';
import { contains, spellingOf, sqlOf } from '../sql/token-tree.js';
import type { Rehearsal, Variant } from '../run/sandbox-runner.js';
import type { Sort } from './find-sorts.js';
import { isOutput, keyedQuery, limitOf, type KeyColumn, type KeyedQuery, type Shape } from './keyed-query.js';
import type { SortKey } from './query-parts.js';

/** A result or a write in one of the two jobs. */
export interface Ordered {
  readonly step: number;
  readonly sort: Sort | undefined;
  /** Undefined if the job died before it got there. */
  readonly shape: Shape | undefined;
}

export interface OrderQuestion {
  readonly before: Ordered & { readonly sort: Sort };
  readonly after: Ordered;
  /** `swapped`: as many rows but not the same, which ties at a LIMIT may explain. */
  readonly rows: 'same' | 'swapped' | 'different';
}

export type OrderAnswer = Readonly<
  /** Where rows were swapped, `explainsRows` tells whether only ties were. */
  | { status: 'equal'; explainsRows: boolean }
  | { status: 'different'; difference: Difference }
  | { status: 'unproved'; reason: string }
>;

/** A question that only the keys' values can answer. */
interface Inquiry {
  readonly question: OrderQuestion;
  readonly before: KeyedQuery;
  readonly after: KeyedQuery;
  readonly width: number;
}

const KEPT: OrderAnswer = { status: 'equal', explainsRows: false };

/** Each job runs at most once more, for the keys of all the questions. */
export async function compareOrders(
  engine: Engine,
  rehearsal: Rehearsal,
  variants: Readonly<Record<'before' | 'after', Variant>>,
  questions: readonly OrderQuestion[],
): Promise<OrderAnswer[]> {
  const hasSameKeys = onlyTunes(variants.before.job.sql, variants.after.job.sql);
  const first = questions.map((question) => fromText(question, hasSameKeys));
  const inquiries = first.filter((each) => 'question' in each);
  const copy = (side: 'before' | 'after'): ReturnType<Rehearsal['copy']> =>
    rehearsal.copy(
      variants[side],
      new Map(inquiries.map((each) => [each.question[side].step, each[side].sql ?? ''])),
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

function fromText(question: OrderQuestion, hasSameKeys: boolean): OrderAnswer | Inquiry {
  const { before, after, rows } = question;
  if (!after.sort || (before.sort.isTotal && !after.sort.isTotal)) return differing(question);
  const mayBeTies = rows === 'swapped' && limitOf(before.sort) !== undefined;
  if (hasSameKeys && !mayBeTies) return KEPT;
  if (!before.shape || !after.shape || before.sort.keys.some(isRandom))
    return startsWith(after.sort.keys, before.sort.keys, isSpelledAlike) ? KEPT : differing(question);

  const [old, current] = [keyedQuery(before.sort, before.shape), keyedQuery(after.sort, after.shape)];
  const isSameOutput = (a: KeyColumn, b: KeyColumn): boolean =>
    isOutput(a) && a.column === b.column && pointAlike(a, b);
  if (!mayBeTies && startsWith(current.keys, old.keys, isSameOutput)) return KEPT;
  if (!mayBeTies && rows !== 'same') return notKept(question);
  if (old.sql === undefined || current.sql === undefined)
    return { status: 'unproved', reason: 'its columns are renamed by a list after they are sorted' };
  return { question, before: old, after: current, width: before.shape.columns.length };
}

const isFailedQuery = (error: unknown): error is UserError =>
  error instanceof UserError && !error.message.includes(INTERRUPTED);

const cellsOf = ({ width }: Inquiry): string => Array.from({ length: width }, (_, i) => `c${i}`).join(', ');

async function haveSameKeyValues(
  engine: Engine,
  views: readonly string[],
  inquiry: Inquiry,
): Promise<boolean> {
  const { before, after } = inquiry;
  if (!startsWith(after.keys, before.keys, pointAlike)) return false;
  const select = (view: string, { keys }: KeyedQuery): string => {
    // The type counts: a number and its digits as a string compare as equal, and sort differently.
    const values = keys
      .slice(0, before.keys.length)
      .map(({ column }, i) => `${column} AS key${i}, typeof(${column}) AS type${i}`);
    return `SELECT ${cellsOf(inquiry)}, ${values.join(', ')} FROM ${view}`;
  };
  try {
    const { lost, gained, types } = await unmatchedRows(
      engine,
      views,
      select('old', before),
      select('new', after),
    );
    return judge(lost, gained, types).status !== 'different';
  } catch (error) {
    // Keys of unlike types, such as a day's number and its date, cannot be compared, and may still rank alike.
    if (isFailedQuery(error)) return false;
    throw error;
  }
}

/** This takes all the rows through one task. */
async function rankAlike(engine: Engine, views: readonly string[], inquiry: Inquiry): Promise<boolean> {
  const { question, before, after } = inquiry;
  const cells = cellsOf(inquiry);
  const ranked = (view: string, { keys }: KeyedQuery, sort: Sort | undefined): string => {
    const order = keys.map(
      (key) => `${key.column} ${key.descending ? 'DESC' : 'ASC'} NULLS ${key.nullsFirst ? 'FIRST' : 'LAST'}`,
    );
    const limit = sort && limitOf(sort);
    const all = `SELECT ${cells}, '${view}' AS side, rank() OVER (ORDER BY ${order.join(', ')}) AS place FROM ${view}`;
    return limit === undefined ? all : `SELECT * FROM (${all}) WHERE place <= ${limit}`;
  };
  // A row's `tie` is the place at which the job's run of tied rows around it begins.
  const ties = `CREATE TEMPORARY VIEW ties AS
    SELECT ${cells}, side, max(if(side = 'old', place, NULL)) OVER (ORDER BY place) AS tie
    FROM (${ranked('old', before, question.before.sort)} UNION ALL ${ranked('new', after, question.after.sort)})`;
  const select = (view: string): string => `SELECT ${cells}, tie FROM ties WHERE side = '${view}'`;
  const { lost, gained, types } = await unmatchedRows(engine, [...views, ties], select('old'), select('new'));
  return areAmong(gained, lost, types);
}

/** Rows that differ are told as such, and are no reason to blame a sort that reads the same. */
function notKept(question: OrderQuestion): OrderAnswer {
  const { before, after, rows } = question;
  if (!startsWith(after.sort?.keys ?? [], before.sort.keys, isSpelledAlike)) return differing(question);
  return rows === 'same' ? differing(question, ' with other values in its keys') : KEPT;
}

function differing({ before, after }: OrderQuestion, remark = ''): OrderAnswer {
  const told = ({ query, isTotal }: Sort): string =>
    scrubText(sqlOf(query.arrangement)) + (isTotal ? '' : ' (within each partition)');
  return {
    status: 'different',
    difference: {
      aspect: 'order',
      before: told(before.sort),
      after: after.sort ? told(after.sort) + remark : null,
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

const pointAlike = (a: Omit<SortKey, 'value'>, b: Omit<SortKey, 'value'>): boolean =>
  a.descending === b.descending && a.nullsFirst === b.nullsFirst;

const isSpelledAlike = (a: SortKey, b: SortKey): boolean =>
  pointAlike(a, b) && spellingOf(a.value) === spellingOf(b.value);

/** Such a key has other values in every run. */
const isRandom = ({ value }: SortKey): boolean =>
  contains(
    value,
    (terms, at) => /^(RAND|RANDN|RANDOM|UUID)$/.test(terms[at]?.word ?? '') && terms[at + 1]?.word === '(',
  );
