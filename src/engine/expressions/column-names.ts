/** What Spark calls a column that has no alias. It follows the text of the query more than its meaning. */
import { countsMonths, type DataType, isDatetime, isNested, typeName } from '../data-type.js';
import type { Syntax, SyntaxOf } from '../sql/ast.js';
import { caseText, display } from './display.js';
import type { Expression } from './expression.js';
import { withDefaults } from './functions/apply.js';

export const PARAMETER_TITLE = 'namedlambdavariable()';

const CAPITALISED = new Set(
  `sqrt cbrt exp expm1 log log2 log10 log1p power signum hypot pi e degrees radians rlike regexp regexp_like
   spark_partition_id
   sin cos tan cot sec csc asin acos atan atan2 sinh cosh tanh asinh acosh atanh`.split(/\s+/),
);
const RENAMED = new Map(
  Object.entries({ random: 'rand', to_char: 'date_format', dateadd: 'date_add', curdate: 'current_date' }),
);
const TRIMMED_SIDES = new Map(Object.entries({ trim: 'BOTH', ltrim: 'LEADING', rtrim: 'TRAILING' }));

const titleOf = (node: Expression): string => display(node, 'name');
const lambdaText = (body: string, count: number): string =>
  `lambdafunction(${[body, ...Array<string>(count).fill(PARAMETER_TITLE)].join(', ')})`;

export const lambdaTitle = (body: Expression, count: number): string => lambdaText(titleOf(body), count);

/** Leaves out the table's name, and keeps the case in which the rest was written. */
export function nameTitle(parts: readonly string[], value: Expression): string {
  if (titleOf(value) === PARAMETER_TITLE) return PARAMETER_TITLE;
  let [column, members] = [value, 0];
  for (; column.kind === 'call' && members < parts.length - 1; members++) column = column.args[0] ?? column;
  if (members > 0) return [nameTitle(parts.slice(0, -members), column), ...parts.slice(-members)].join('.');
  return value.kind === 'attribute' ? parts.at(-1)! : `lateralAliasReference(${parts.at(-1)!})`;
}

/** In a select list a column keeps its name, even through a cast, and a member takes its own. */
export function columnTitle(syntax: Syntax, value: Expression): string {
  if (syntax.kind === 'name' && !/^current_\w+\(\)$/.test(titleOf(value))) return syntax.parts.at(-1)!;
  const isCastColumn =
    syntax.kind === 'cast' && syntax.operand.kind === 'name' && !titleOf(value).includes('.');
  return isCastColumn ? columnTitle(syntax.operand, value) : titleOf(value);
}

export function castTitle({ type, isLenient }: SyntaxOf<'cast'>, operand: Expression): string {
  if (isNested(type)) return titleOf(operand);
  return `${isLenient ? 'TRY_CAST' : 'CAST'}(${titleOf(operand)} AS ${typeName(type).toUpperCase()})`;
}

export function callTitle(syntax: SyntaxOf<'call'>, args: readonly Expression[], type: DataType): string {
  const { name } = syntax;
  const titles = withDefaults(name, args).map(titleOf);
  if ((name === '+' || name === '-') && (isDatetime(type) || type.kind === 'string'))
    return shiftTitle(name, args);
  if (name === '*' && args[1]!.type.kind === 'interval') titles.reverse();
  if (name === '[]' && args[0]!.type.kind !== 'map' && args[1]!.type.kind === 'string')
    return titles.join('.');
  if (name === 'struct' && type.kind === 'struct') {
    if (syntax.isRow)
      return `named_struct(${titles.map((title, i) => `${type.members[i]!.name}, ${title}`).join(', ')})`;
    return `struct(${titles.map((title, i) => (syntax.aliases?.[i] ? `${title} AS ${syntax.aliases[i]}` : title)).join(', ')})`;
  }
  return operatorTitle(name, titles) ?? functionTitle(name, titles);
}

function shiftTitle(name: '+' | '-', args: readonly Expression[]): string {
  const isStart = ({ type }: Expression): boolean => isDatetime(type) || type.kind === 'string';
  const [start, step] = (isStart(args[0]!) ? args : args.toReversed()) as [Expression, Expression];
  const { type } = step;
  const plain = `${titleOf(start)} ${name} ${titleOf(step)}`;
  if (type.kind === 'void') return plain;
  if (type.kind !== 'interval')
    return `date_${name === '+' ? 'add' : 'sub'}(${titleOf(start)}, ${titleOf(step)})`;
  if (start.type.kind !== 'date' || countsMonths(type) || type.to !== 'day') return plain;
  const days = `extractansiintervaldays(${titleOf(step)})`;
  return `date_add(${titleOf(start)}, ${name === '+' ? days : `(- ${days})`})`;
}

function operatorTitle(name: string, titles: readonly string[]): string | undefined {
  const [first = '', second = '', third] = titles;
  switch (name) {
    case '[]':
      return `${first}[${second}]`;
    case '~':
      return `~${first}`;
    case 'negative':
    case 'positive':
      return `(${name === 'negative' ? '-' : '+'} ${first})`;
    case 'and':
    case 'or':
      return `(${first} ${name.toUpperCase()} ${second})`;
    case 'not':
      return `(NOT ${first})`;
    case 'isnull':
    case 'isnotnull':
      return `(${first} IS ${name === 'isnull' ? '' : 'NOT '}NULL)`;
    case 'in':
      return `(${first} IN (${titles.slice(1).join(', ')}))`;
    case 'like':
      return `${first} LIKE ${second}${third === undefined ? '' : ` ESCAPE '${third}'`}`;
    case 'if':
      return `(IF(${titles.join(', ')}))`;
    case 'case':
      return caseText(titles);
    default:
      return /^\W+$|^div$/.test(name) ? `(${first} ${name} ${second})` : undefined;
  }
}

function functionTitle(name: string, titles: readonly string[]): string {
  const [first = '', second] = titles;
  const called = (shown: string, ...extra: string[]): string =>
    `${shown}(${[...titles, ...extra].join(', ')})`;
  if (name === 'extract' || name === 'datepart') return `${name}(${first} FROM ${second!})`;
  if (name === 'aggregate' || name === 'reduce')
    return titles.length === 3 ? called(name, lambdaText(PARAMETER_TITLE, 1)) : called(name);
  if (name === 'unix_timestamp' && titles.length === 0)
    return called(name, 'current_timestamp()', 'yyyy-MM-dd HH:mm:ss');
  if (second === undefined) {
    if (name === 'floor' || name === 'ceil') return called(name.toUpperCase());
    if (name === 'log') return `LOG(E(), ${first})`;
    if (name === 'assert_true') return called(name, `'${first}' is not true!`);
  } else if (TRIMMED_SIDES.has(name)) return `TRIM(${TRIMMED_SIDES.get(name)!} ${first} FROM ${second})`;
  return called(CAPITALISED.has(name) ? name.toUpperCase() : (RENAMED.get(name) ?? name));
}
