/** The ways in which spreadsheets spell numbers and dates, each as the option that reads it. */
import {
  type DataType,
  DATE,
  DOUBLE,
  isDatetime,
  isNumeric,
  TIMESTAMP,
  type Value,
} from '../../../data-type.js';
import type { Options } from '../../table.js';
import { cellParser, cellTyper } from '../cell-values.js';
import { DECIMAL_MARKS } from '../shown-numbers.js';

export interface Spelling {
  /** Absent from the spelling that Spark reads. */
  readonly option?: { readonly name: string; readonly value: string };
  /** The user set the option, so the column is not ambiguous if this spelling reads every cell. */
  readonly isGiven?: boolean;
  /** Returns undefined for a cell that is not spelled this way. */
  readonly typeOf: (cell: string) => DataType | undefined;
  /** Returns a DOUBLE or a TIMESTAMP, so that the values from different spellings can be compared. */
  readonly read: (cell: string) => Value;
}

export interface Family {
  readonly noun: 'numbers' | 'dates';
  /** The plainest comes first. */
  readonly spellings: readonly Spelling[];
}

const DAYS = [
  ...['/', '.', '-'].flatMap((gap) => [`d${gap}M${gap}yyyy`, `M${gap}d${gap}yyyy`]),
  ...['yyyy/M/d', 'yyyy.MM.dd', 'd-MMM-yyyy'],
  ...['MMM', 'MMMM'].flatMap((month) => [`d ${month} yyyy`, `${month} d, yyyy`]),
  // With points or dashes, these need their zeros: 1.2.10 is a version.
  ...['d/M/yy', 'M/d/yy', 'dd.MM.yy', 'dd-MM-yy', 'MM-dd-yy', 'd-MMM-yy'],
];
const TIMES = ['[ H:mm[:ss[.SSSSSS]]]', '[ h:mm[:ss] a]'];

/** Spark puts every year of two digits after 2000, which is wrong for a date of birth. */
export const lacksCentury = ({ option }: Spelling): boolean => /(?<!y)yy(?!y)/.test(option?.value ?? '');

export function spellingFamilies(): Family[] {
  const numbers = DECIMAL_MARKS.map((value) => numberSpelling({ name: 'decimalMark', value }));
  const dates = DAYS.map((value) => dateSpelling({ name: 'dateFormat', value }));
  const timestamps = DAYS.flatMap((day) =>
    TIMES.map((time) => dateSpelling({ name: 'timestampFormat', value: day + time })),
  );
  return [
    { noun: 'numbers', spellings: [numberSpelling(), ...numbers] },
    { noun: 'dates', spellings: [dateSpelling(), ...dates, ...timestamps] },
  ];
}

/** Puts the spellings that a column's options name before all others. */
export function withGivenFirst(families: readonly Family[], options: Options): Family[] {
  const given = (names: string[], spellingOf: typeof numberSpelling): Spelling[] =>
    names.flatMap((name) => {
      const value = options[name.toLowerCase()];
      return value === undefined ? [] : [{ ...spellingOf({ name, value }), isGiven: true }];
    });
  const first = {
    numbers: given(['decimalMark'], numberSpelling),
    dates: given(['dateFormat', 'timestampFormat'], dateSpelling),
  };
  return families.map(({ noun, spellings }) => ({ noun, spellings: [...first[noun], ...spellings] }));
}

function numberSpelling(option?: Spelling['option']): Spelling {
  const options: Options = option ? { decimalmark: option.value } : {};
  return { option, typeOf: only(isNumeric, cellTyper(options)), read: cellParser(DOUBLE, options) };
}

function dateSpelling(option?: Spelling['option']): Spelling {
  if (!option) return { typeOf: only(isDatetime, cellTyper({})), read: cellParser(TIMESTAMP, {}) };
  const read = cellParser(TIMESTAMP, { timestampformat: option.value });
  const type = option.name === 'dateFormat' ? DATE : TIMESTAMP;
  return { option, typeOf: (cell) => (read(cell) === null ? undefined : type), read };
}

function only(isWanted: (type: DataType) => boolean, typeOf: (cell: string) => DataType): Spelling['typeOf'] {
  return (cell) => {
    const type = typeOf(cell);
    return isWanted(type) ? type : undefined;
  };
}
