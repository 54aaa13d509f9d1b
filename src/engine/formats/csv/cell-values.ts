/** The type and the value of a cell's text, under the options of its column. */
import { type DataType, DATE, isNumeric, STRING, TIMESTAMP, type Value } from '../../data-type.js';
import { choiceOf } from '../options.js';
import type { Options } from '../table.js';
import { textTyper } from '../text/infer-type.js';
import { patternOf, textFormatter, textParser } from '../text/values.js';
import { DECIMAL_MARKS, type DecimalMark, plainNumber } from './shown-numbers.js';

const markOf = (options: Options): DecimalMark | undefined => choiceOf(options, 'decimalMark', DECIMAL_MARKS);

export function cellTyper(options: Options): (cell: string) => DataType {
  const typeOf = textTyper('cell');
  const mark = markOf(options);
  const patterned = [DATE, TIMESTAMP]
    .filter((type) => patternOf(type, options) !== undefined)
    .map((type) => ({ type, parse: textParser(type, options) }));
  return (cell) => {
    const matched = patterned.find(({ parse }) => parse(cell) !== null);
    if (matched) return matched.type;
    // A number would lose the zeros of a postcode or an account.
    if (/^[+-]?0\d+(\.\d*)?$/.test(cell)) return STRING;
    const number = mark && plainNumber(cell, mark);
    const type = typeOf(number ?? cell);
    if (mark && number === undefined && isNumeric(type)) return STRING;
    return patternOf(type, options) === undefined ? type : STRING;
  };
}

/** Returns NULL for a text that is no value of the type. */
export function cellParser(type: DataType, options: Options): (cell: string) => Value {
  const parse = textParser(type, options);
  const mark = markOf(options);
  if (!mark || !isNumeric(type)) return parse;
  return (cell) => {
    const number = plainNumber(cell.trim(), mark);
    return number === undefined ? null : parse(number);
  };
}

export function cellFormatter(type: DataType, options: Options): (value: Value) => string {
  const format = textFormatter(type, options);
  return markOf(options) === ',' && isNumeric(type) ? (value) => format(value).replace('.', ',') : format;
}
