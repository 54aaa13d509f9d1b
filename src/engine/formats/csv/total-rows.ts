/** Rows that sum up other rows. Read as data, they would double a sum. */
import { excerpt, type TextLines } from '../text/lines.js';
import { isFigure } from './detect.js';
import type { CsvRecord } from './records.js';
import { type DecimalMark, DECIMAL_MARKS, plainNumber } from './shown-numbers.js';

const WORD = '(?:(?:grand |sub[- ]?)?total[es]?|(?:gesamt|zwischen)?summe|gesamt(?:ergebnis)?|sum|totaal)';
const MENTION = /total|sum|gesamt|totaal/i;
const LABEL = new RegExp(`^${WORD}\\s*:?$`, 'i');
/** Such as `Berlin Total`, which Excel writes, or `Total 2024`. */
const LONGER_LABEL = new RegExp(`^${WORD}\\s|\\s${WORD}:?$`, 'i');

/** With fewer rows than this, a row may equal their sum by chance. */
const FEWEST_UNLABELLED_ROWS = 3;

function partsOf({ cells }: CsvRecord): { words: string[]; hasFigure: boolean; hasGap: boolean } {
  const filled = cells.map((cell) => cell.trim()).filter((cell) => cell !== '');
  const words = filled.filter((cell) => !isFigure(cell));
  return { words, hasFigure: words.length < filled.length, hasGap: filled.length < cells.length };
}

/** A company or a film may be called Total, but its row then holds other text beside the numbers. */
export function isLabelledTotal(record: CsvRecord): boolean {
  if (!MENTION.test(record.text)) return false;
  const { words, hasFigure, hasGap } = partsOf(record);
  const isAlone = words.length === 1;
  if (!hasFigure) return false;
  if (words.some((word) => LABEL.test(word))) return isAlone || hasGap;
  // A name such as Total Recall usually follows an id, but a label of totals is the first cell of its row.
  const opening = record.cells.find((cell) => cell.trim() !== '')!;
  return isAlone && hasGap && LONGER_LABEL.test(opening.trim());
}

/** Looks at the rows of one file in order, and tells whether they end in their totals. */
export class TotalsSearch {
  private labelled?: CsvRecord;
  private last?: CsvRecord;
  private count = 0;

  /** Whether the row is data, judging only by its own cells. */
  admits(record: CsvRecord): boolean {
    this.last = record;
    this.count++;
    if (!isLabelledTotal(record)) return true;
    this.labelled ??= record;
    return false;
  }

  /**
   * True only for a last row that is labelled as the total and also holds the sums. Any other possible row of totals
   * is refused.
   */
  conclude(lines: TextLines, rows: () => Iterable<CsvRecord>): boolean {
    const { labelled, last } = this;
    const refuse = ({ line, text }: CsvRecord, cause: string, advice: string): Error =>
      lines.fault(line, `'${excerpt(text)}' ${cause}; ${advice}`);
    if (labelled) {
      if (labelled === last && sumsOf(last, rows()).includes(true)) return true;
      throw refuse(
        labelled,
        'looks like a row of totals, which would be counted with the rows that it sums up',
        'set the option skipTotalRows to true to leave such rows out, or to false if they are data',
      );
    }
    if (!last || this.count <= FEWEST_UNLABELLED_ROWS) return false;
    const { words, hasGap } = partsOf(last);
    const sums = hasGap && words.length <= 1 ? sumsOf(last, rows()) : [];
    if (sums.length === 0 || sums.includes(false)) return false;
    throw refuse(
      last,
      'holds the totals of the rows above it',
      'set the option skipLastRows to 1 to leave it out, or skipTotalRows to false if it is data',
    );
  }
}

/**
 * For each number of the row other than 0, whether it is the sum of its column, under either decimal mark. A number
 * that only repeats the one other number of its column, as a year or a flag may, is no evidence and is left out.
 */
function sumsOf(total: CsvRecord, rows: Iterable<CsvRecord>): boolean[] {
  const columns = total.cells.flatMap((cell, index) =>
    isFigure(cell) && /[1-9]/.test(cell) ? [{ index, terms: 0, sums: DECIMAL_MARKS.map(() => 0) }] : [],
  );
  const numberIn = ({ cells }: CsvRecord, index: number, mark: DecimalMark): number => {
    const cell = cells[index]?.trim() ?? '';
    return /\d/.test(cell) ? Number(plainNumber(cell, mark)) : 0;
  };
  for (const row of rows) {
    if (row.line === total.line) break;
    for (const column of columns) {
      const { index, sums } = column;
      if (/[1-9]/.test(row.cells[index] ?? '')) column.terms++;
      DECIMAL_MARKS.forEach((mark, i) => (sums[i]! += numberIn(row, index, mark)));
    }
  }
  return columns.flatMap(({ index, terms, sums }) => {
    const isSum = DECIMAL_MARKS.some(
      (mark, i) => Math.abs(sums[i]! / numberIn(total, index, mark) - 1) < 1e-9,
    );
    return isSum && terms === 1 ? [] : [isSum];
  });
}
