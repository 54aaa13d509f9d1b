/** Whether a job reads what it has changed. A change that went to scratch would not be seen by such a read. */
import { overlaps, realPath } from '../../../base/real-paths.js';
import { shorten } from '../../../base/format.js';
import { UserError } from '../../../base/user-error.js';
import type { Properties } from '../../../spark/settings/settings.js';
import { isRemote } from '../../locations.js';
import { statementsOf, type Statement } from '../../statements.js';
import { effectOf, nameAt, type Effect } from './actions.js';
import type { Destination } from '../effects/effect.js';
import { absolutePath, isWithin, tableAt } from './paths.js';

export interface Step {
  readonly statement: Statement;
  readonly effect: Effect;
}

export const stepsOf = (sql: string): Step[] =>
  statementsOf(sql).map((statement) => ({ statement, effect: effectOf(statement) }));

/** Whether a later statement may read the table, or the files under the path. It errs towards yes. */
export function readsAfter(steps: readonly Step[], i: number, place: Destination): boolean {
  return steps.slice(i + 1).some((step) => mayRead(step, place.name) || reads(step, place));
}

/** Whether a later statement reads it through a view or an input that was declared before. */
export function readsThroughView(
  steps: readonly Step[],
  i: number,
  place: Destination,
  inputs: Properties,
): boolean {
  const views = new Set(Object.keys(inputs).filter((input) => leadsTo(inputs[input] ?? '', place)));
  const readsView = (step: Step): boolean => [...views].some((view) => namesTable(step, view));
  for (const step of steps.slice(0, i)) {
    const { effect } = step;
    if (effect.kind !== 'createTemporary' && effect.kind !== 'createView') continue;
    if (readsView(step) || reads(step, place)) views.add(effect.target.name);
  }
  return steps.slice(i + 1).some(readsView);
}

/** Whether a dropped table is read before anything else is given its name. */
export function readsDropped(steps: readonly Step[], i: number, name: string): boolean {
  for (const step of steps.slice(i + 1)) {
    const { effect } = step;
    if (namesTable(step, name)) return true;
    if (effect.kind.startsWith('create') && 'target' in effect && effect.target.name === name) return false;
  }
  return false;
}

/** By its name or by its files, whichever of the two was written. */
function reads(step: Step, place: Destination): boolean {
  const table = place.kind === 'path' ? tableAt(place.name) : place.name;
  return (
    (table !== undefined && namesTable(step, table)) || pathsIn(step).some((path) => leadsTo(path, place))
  );
}

const leadsTo = (path: string, { kind, name }: Destination): boolean =>
  kind === 'path' ? overlap(path, name) : tableAt(path) === name.split('.').at(-1);

function mayRead(step: Step, name: string): boolean {
  const { tokens, words } = step.statement;
  const [table, folder] = [name.split('.').at(-1), absolutePath(name)];
  return tokens.some(({ kind, text }, at) => {
    if (!isSource(step, at) || kind === 'symbol') return false;
    if (kind === 'string' || text.includes('/')) return text !== '' && isWithin(absolutePath(text), folder);
    return text.toLowerCase() === table && /^(FROM|JOIN|TABLE|DESCRIBE|DESC|,|\.)$/.test(words[at - 1] ?? '');
  });
}

/** Unlike `mayRead`, it takes no column for a table. */
function namesTable(step: Step, name: string): boolean {
  const { tokens, words } = step.statement;
  const isCte = tokens.some(
    ({ text }, at) =>
      text.toLowerCase() === name &&
      /^(WITH|,) \S* AS \($/.test(words.slice(Math.max(at - 1, 0), at + 3).join(' ')),
  );
  const isNamedAt = (at: number): boolean =>
    isSource(step, at) && nameAt(step.statement, at).name === name.toLowerCase();
  return !isCte && [...tablePositions(words)].some(isNamedAt);
}

const ENDS_FROM = /^(SELECT|WHERE|GROUP|HAVING|WINDOW|ORDER|SORT|CLUSTER|DISTRIBUTE|LIMIT|VALUES)$/;

/** Where a table's name can start: after FROM, JOIN or TABLE, and after the commas of a FROM clause. */
function tablePositions(words: readonly string[]): Set<number> {
  const positions = new Set<number>();
  // One for each open parenthesis.
  const isInFrom = [false];
  for (const [at, word] of words.entries()) {
    if (word === '(') isInFrom.push(false);
    else if (word === ')') isInFrom.pop();
    else if (word === 'FROM' || ENDS_FROM.test(word)) isInFrom.splice(-1, 1, word === 'FROM');
    const introduces = /^(FROM|JOIN|TABLE)$/.test(word) && !/^(UN)?CACHE$/.test(words[at - 1] ?? '');
    if (introduces || (word === ',' && isInFrom.at(-1))) positions.add(at + 1);
  }
  return positions;
}

/** Those in `OPTIONS (path 'x')`, `LOCATION 'x'` and ``FROM parquet.`x` ``. */
function pathsIn(step: Step): string[] {
  const { tokens, words } = step.statement;
  const tables = tablePositions(words);
  return tokens
    .filter(({ kind }, at) => {
      if (!isSource(step, at)) return false;
      if (kind === 'quoted') return words[at - 1] === '.' && tables.has(at - 2);
      return (
        kind === 'string' &&
        /^(path|location)$/i.test(tokens[words[at - 1] === '=' ? at - 2 : at - 1]?.text ?? '')
      );
    })
    .map(({ text }) => text);
}

/** Whether the token is in a part of the statement that reads. */
function isSource({ effect }: Step, at: number): boolean {
  switch (effect.kind) {
    case 'upkeep':
    case 'set':
    case 'explain':
      return false;
    case 'insert':
    case 'export':
      return at < effect.head || at >= effect.query;
    case 'createTable':
      return at >= (effect.query ?? Infinity) || at === effect.location;
    default:
      return true;
  }
}

/** By whatever links either is named. */
const overlap = (a: string, b: string): boolean => overlaps(placeOf(a), placeOf(b));

const placeOf = (path: string): string =>
  isRemote(path) ? absolutePath(path) : realPath(absolutePath(path));

export function refusal({ text, tokens }: Statement, reason: string): UserError {
  const opening = shorten(
    tokens
      .slice(0, 3)
      .map(({ start, end }) => text.slice(start - tokens[0].start, end - tokens[0].start))
      .join(' '),
    60,
  );
  return new UserError(`verify does not run "${opening} …" at line ${tokens[0].position.line}: ${reason}.`);
}
