/** Reads the clauses between a statement's target and its query. What is not understood is kept word for word. */
import { quoteValue } from '../../../spark/sql/quoting.js';
import type { Properties } from '../../../spark/settings/settings.js';
import { itemsOf, nameOf, says, spellingOf, type Phrase, type Term } from '../sql/token-tree.js';
import type { Layout } from './effect.js';

/** As they were given: options, format and location have yet to be settled. */
export interface Clauses extends Layout {
  readonly storedAs?: string;
  readonly partitionValues: Properties;
}

type Reader = (next: Phrase, so: Clauses) => Partial<Clauses> | undefined;

const TYPE_SYNONYMS: Properties = {
  integer: 'int',
  long: 'bigint',
  short: 'smallint',
  byte: 'tinyint',
  real: 'float',
  numeric: 'decimal',
  dec: 'decimal',
};

/** Each clause's keywords, the number of terms after them, and what those say. */
const CLAUSES: readonly (readonly [string, number, Reader])[] = [
  ['USING', 1, ([format]) => ({ format: nameOf(format) })],
  ['STORED AS', 1, ([format]) => ({ storedAs: nameOf(format) })],
  ['LOCATION', 1, ([path]) => ({ location: path?.token.text })],
  ['OPTIONS', 1, readOptions],
  ['WITH', 1, readOptions],
  ['TBLPROPERTIES', 1, ([list], so) => ({ properties: { ...so.properties, ...pairsOf(list) } })],
  ['COMMENT', 1, ([text], so) => ({ properties: { ...so.properties, comment: text?.token.text ?? '' } })],
  ['PARTITIONED BY', 1, readPartitionColumns],
  ['PARTITION', 1, readPartitionValues],
  ['CLUSTERED BY', 7, readBuckets],
  ['CLUSTERED BY', 4, readBuckets],
];

export function clausesOf(head: Phrase): Clauses {
  let clauses: Clauses = {
    options: {},
    partitionBy: [],
    properties: {},
    columns: [],
    otherClauses: '',
    partitionValues: {},
  };
  const others: Term[] = [];
  const terms = head.at(-1)?.word === 'AS' ? head.slice(0, -1) : head;
  for (let at = 0; at < terms.length;) {
    const [length, read] = clauseAt(terms, at, clauses) ?? [1, undefined];
    const [term] = terms.slice(at, at + 1);
    if (read) clauses = { ...clauses, ...read };
    else if (term?.inside && others.length === 0 && clauses.columns.length === 0)
      clauses = { ...clauses, columns: itemsOf(term.inside).map(columnOf) };
    else if (term) others.push(term);
    at += length;
  }
  // Partition columns come last, wherever they are declared.
  const rank = (column: string): number => clauses.partitionBy.indexOf(column.split(' ')[0] ?? '');
  return {
    ...clauses,
    columns: clauses.columns.toSorted((a, b) => rank(a) - rank(b)),
    otherClauses: spellingOf(others),
  };
}

function clauseAt(terms: Phrase, at: number, so: Clauses): [number, Partial<Clauses>] | undefined {
  for (const [keywords, count, read] of CLAUSES) {
    const start = at + keywords.split(' ').length;
    const said = says(terms, at, keywords) ? read(terms.slice(start, start + count), so) : undefined;
    if (said) return [start + count - at, said];
  }
  return undefined;
}

function readOptions([list]: Phrase, so: Clauses): Partial<Clauses> | undefined {
  if (!list?.inside) return undefined;
  const { path, ...options } = Object.fromEntries(
    Object.entries(pairsOf(list)).map(([key, value]) => [key.toLowerCase(), value]),
  );
  return { options: { ...so.options, ...options }, location: path ?? so.location };
}

/** `a.b 'x'`, `'a.b' = 'x'` or `a.b = 1` */
function pairsOf(list: Term | undefined): Properties {
  return Object.fromEntries(
    itemsOf(list?.inside).map((item) => {
      let end = 1;
      while (item[end]?.word === '.') end += 2;
      const value = item.slice(item[end]?.word === '=' ? end + 1 : end);
      const key = item.slice(0, end).map(({ token }) => token.text);
      const isText = value.length === 1 && value[0]?.token.kind === 'string';
      return [key.join(''), isText ? (value[0]?.token.text ?? '') : spellingOf(value)];
    }),
  );
}

/** An item is a name, a name with its type, or a transform such as `days(at)`. */
function readPartitionColumns([list]: Phrase, so: Clauses): Partial<Clauses> {
  const items = itemsOf(list?.inside);
  const hasType = (item: Phrase): boolean => nameOf(item[1]) !== undefined;
  return {
    partitionBy: items.map((item) => spellingOf(hasType(item) ? item.slice(0, 1) : item)),
    columns: [...so.columns, ...items.filter(hasType).map(columnOf)],
  };
}

/** A column without a value says only what holds anyway, that each row brings its own. */
function readPartitionValues([list]: Phrase): Partial<Clauses> {
  const fixed = itemsOf(list?.inside).filter((item) => item.length > 1);
  return {
    partitionValues: Object.fromEntries(
      fixed.map((item) => [spellingOf(item.slice(0, 1)), valueOf(item.slice(2))]),
    ),
  };
}

/** A partition's value is text, so `2`, `2L` and `'2'` are one partition. */
function valueOf(value: Phrase): string {
  const [only, ...rest] = value[0]?.word === 'DATE' && value.length === 2 ? value.slice(1) : value;
  if (!only || rest.length > 0) return spellingOf(value);
  const { kind, text } = only.token;
  if (kind === 'string') return quoteValue(text);
  const digits = kind === 'number' ? /^0*(\d+)[ysl]?$/i.exec(text)?.[1] : undefined;
  return digits === undefined ? spellingOf(value) : quoteValue(digits);
}

/** `(a) [SORTED BY (b)] INTO 4 BUCKETS` */
function readBuckets(terms: Phrase): Partial<Clauses> | undefined {
  const isSorted = says(terms, 1, 'SORTED BY');
  if (terms.length !== (isSorted ? 7 : 4) || terms.at(-1)?.word !== 'BUCKETS') return undefined;
  const names = (list: Term | undefined): string[] =>
    itemsOf(list?.inside).map((item) => spellingOf(item.filter(({ word }) => word !== 'ASC')));
  const count = Number(terms.at(-2)?.token.text);
  return { buckets: { count, by: names(terms[0]), sortedBy: isSorted ? names(terms[3]) : [] } };
}

function columnOf(item: Phrase): string {
  const [name, type, rest] = [item.slice(0, 1), item.slice(1, 2), item.slice(2)].map(spellingOf);
  return [name, TYPE_SYNONYMS[type ?? ''] ?? type, rest].filter(Boolean).join(' ');
}
