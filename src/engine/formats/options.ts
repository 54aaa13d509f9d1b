/** Typed values of a table's options. Names are given as the docs spell them. */
import { SqlError } from '../../spark/sql/sql-error.js';
import type { Options } from './table.js';

export function choiceOf<Choice extends string>(
  options: Options,
  name: string,
  choices: readonly Choice[],
): Choice | undefined {
  const text = options[name.toLowerCase()];
  const choice = choices.find((word) => word.toLowerCase() === text?.toLowerCase());
  if (text !== undefined && !choice)
    throw new SqlError(`The option ${name} must be one of ${choices.join(', ')}, not '${text}'`);
  return choice;
}

export function flagOf(options: Options, name: string): boolean | undefined {
  const choice = choiceOf(options, name, ['true', 'false']);
  return choice && choice === 'true';
}

/** The options that hold for one column, where `dateFormat.day` takes the place of `dateFormat`. */
export function optionsOfColumn(options: Options, column: string): Options {
  const entries = Object.entries(options).map(([key, value]) => ({ ...partsOfKey(key), value }));
  const shared = entries.filter((entry) => entry.column === undefined);
  const own = entries.filter((entry) => entry.column === column.toLowerCase());
  return Object.fromEntries([...shared, ...own].map(({ name, value }) => [name, value]));
}

export function partsOfKey(key: string): { name: string; column?: string } {
  const dot = key.indexOf('.');
  return dot < 0 ? { name: key } : { name: key.slice(0, dot), column: key.slice(dot + 1) };
}
