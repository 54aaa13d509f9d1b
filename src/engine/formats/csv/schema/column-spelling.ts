/**
 * Finds the format of one column's numbers or dates. Each cell rules out the spellings that cannot read it:
 * `01/02/2025` allows day first and month first, and a later `25/02/2025` allows only day first.
 */
import { type DataType, VOID } from '../../../data-type.js';
import { fileError } from '../../open-file.js';
import type { Options } from '../../table.js';
import { mergeInferred } from '../../text/infer-type.js';
import { excerpt } from '../../text/lines.js';
import { currencyOf } from '../shown-numbers.js';
import { isIdentifier, mayBeCode, mayBeList } from './look-alikes.js';
import { type Family, lacksCentury, type Spelling } from './spellings.js';

export interface Cell {
  readonly text: string;
  readonly path: string;
  readonly line: number;
  /** A job wrote the cell, or the cell labels totals that are kept as data. So a word in it is not a typing mistake. */
  readonly isDeliberate: boolean;
}

export interface Settled {
  readonly type: DataType;
  /** The options of this column. */
  readonly options: Options;
}

interface Candidate {
  readonly spelling: Spelling;
  type: DataType;
}

const NO_VALUE = /^(?:#?N\/A|NA|NULL|None|\\N)$/i;
/** A dash may be zero or nothing, and a formula's error hides a value that a sum would miss. */
const PLACEHOLDER = /^(?:(?:\p{Sc}\s*)?[-\u2013\u2014]|#[A-Z/0]+[!?])$/u;
/** Such as `pending`, `kg`, `m2` or `about 20`. With other digits, as in `12A`, a cell is a code. */
const WORD = /^(?:\D+[23]?|\p{L}+\.? \d[\d.,]*)$/u;
/** A word that occurs more often than this is one of the column's values, as `K` is among school grades. */
const FIGURES_PER_STRAY_WORD = 20;
/** Once one word has occurred this often, and in most cells, the rest of the column is not read. */
const MOST_STRAY_WORDS = 1000;

export class ColumnSpelling {
  /** Whether the cells so far show that the column is text, so that later cells do not matter. */
  isText = false;
  private family?: Family;
  private candidates: Candidate[] = [];
  private hasOnlyIdentifiers = true;
  private currency?: string;
  private readonly placeholders = new Map<string, Cell>();
  /** The first cell that is spelled unlike those above it. */
  private misfit?: Cell;
  /** The first cell that two of the candidates read differently. */
  private ambiguous?: Cell;
  private first?: Cell;
  private figureCount = 0;
  /** The only word seen so far, with its first cell. */
  private stray?: { readonly cell: Cell; count: number };
  /** The first cell that may be a code or a list. It is ignored if another cell is certainly a formatted number. */
  private lookAlike?: Cell;
  private hasShownNumber = false;

  constructor(
    private readonly name: string,
    private readonly families: readonly Family[],
    private readonly separator: string,
  ) {}

  /** The decimal mark, if the cells so far allow only one. */
  get decimalMark(): string | undefined {
    const marks = [...new Set(this.candidates.flatMap(({ spelling }) => spelling.option?.value ?? []))];
    return !this.isText && !this.isWordAValue && this.family?.noun === 'numbers' && marks.length === 1
      ? marks[0]
      : undefined;
  }

  see(cell: Cell): void {
    const text = cell.text.trim();
    if (NO_VALUE.test(text) || PLACEHOLDER.test(text)) {
      if (this.placeholders.size < 2 && !this.placeholders.has(cell.text))
        this.placeholders.set(cell.text, cell);
      return;
    }
    const readsIt = ({ spellings }: Family): boolean => spellings.some(({ typeOf }) => typeOf(text));
    if (WORD.test(text) && !this.families.some(readsIt)) {
      this.seeWord(cell);
      return;
    }
    this.figureCount++;
    if (!this.first) {
      this.first = cell;
      this.family = this.families.find(readsIt);
      this.candidates = this.family?.spellings.map((spelling) => ({ spelling, type: VOID })) ?? [];
    }
    const left = this.candidates.filter((candidate) => {
      const type = candidate.spelling.typeOf(text);
      if (type) candidate.type = mergeInferred(candidate.type, type);
      return type;
    });
    this.isText = left.length === 0 && !(this.family && readsIt(this.family));
    this.hasOnlyIdentifiers &&= isIdentifier(text);
    // Between semicolons, `3,4` is how a spreadsheet writes a fraction.
    if (mayBeCode(text) || (this.separator !== ';' && mayBeList(text))) this.lookAlike ??= cell;
    else this.hasShownNumber ||= /\D/.test(text) && !readDifferently(text, left);
    const currency = currencyOf(text);
    this.currency ??= currency;
    if (left.length === 0 || (currency && currency !== this.currency)) this.misfit ??= cell;
    else this.candidates = left;
    if (!this.ambiguous && readDifferently(text, left)) this.ambiguous = cell;
  }

  private seeWord(cell: Cell): void {
    this.stray ??= { cell, count: 0 };
    this.stray.count++;
    const isCommon = this.stray.count > Math.max(MOST_STRAY_WORDS, this.figureCount);
    this.isText = cell.isDeliberate || cell.text !== this.stray.cell.text || isCommon;
  }

  /** Whether the column's word is too common to be a mistake among its numbers. */
  private get isWordAValue(): boolean {
    if (!this.stray) return false;
    return this.figureCount < 2 || this.stray.count > Math.max(1, this.figureCount / FIGURES_PER_STRAY_WORD);
  }

  /**
   * Returns undefined for a column of text. `1.234` is read as Spark reads it, unless the decimal mark may be a
   * comma.
   */
  settle(suspectsCommas: boolean): Settled | undefined {
    if (this.isText || !this.family || this.hasOnlyIdentifiers || this.isWordAValue) return undefined;
    if (this.misfit)
      this.refuse(this.misfit, `is not spelled like the ${this.family.noun} above it`, 'spell them alike');

    const best = this.candidates[0]!;
    const { option, isGiven } = best.spelling;
    if (option && isGiven) return this.settled(best.type, option);
    // A date can also be read as a timestamp without a time, and that is not an ambiguity.
    const rivals = this.candidates.flatMap(({ spelling }) =>
      spelling.option && spelling.option.name === (option?.name ?? 'decimalMark') ? [spelling.option] : [],
    );
    const advice = (): string =>
      `set the option ${rivals[0]!.name}.${this.name} to ${rivals.map(({ value }) => `'${value}'`).join(' or ')}`;
    if (lacksCentury(best.spelling))
      this.refuse(this.first!, 'has a year of two digits', `if its years are from 2000 on, ${advice()}`);
    const mayBeOpen = option !== undefined || suspectsCommas;
    if (mayBeOpen && this.ambiguous && readDifferently(this.ambiguous.text.trim(), this.candidates))
      this.refuse(this.ambiguous, 'can be read in two ways, and no other row tells which', advice());
    if (option && this.lookAlike && !this.hasShownNumber)
      this.refuse(this.lookAlike, 'may be a number, a code or a list', `if it is a number, ${advice()}`);

    return this.settled(best.type, rivals[0]);
  }

  private settled(type: DataType, needed: Spelling['option']): Settled {
    const options = needed ? { [needed.name.toLowerCase()]: needed.value } : {};
    return { type, options: { ...options, ...this.nullOption() } };
  }

  private nullOption(): Options {
    const [only, other] = [...this.placeholders.values(), ...(this.stray ? [this.stray.cell] : [])];
    const among = `stands among ${this.family!.noun}`;
    if (other) this.refuse(other, `${among}, as does '${only!.text}'`, 'write a missing value in one way');
    if (only && !NO_VALUE.test(only.text.trim())) {
      const isAtTop =
        only === this.stray?.cell && only.path === this.first!.path && only.line < this.first!.line;
      const asNull = `if it means a missing value, set the option nullValue.${this.name} to '${excerpt(only.text)}'`;
      this.refuse(only, among, isAtTop ? `if the row holds units, delete it; ${asNull}` : asNull);
    }
    return only ? { nullvalue: only.text } : {};
  }

  private refuse({ text, path, line }: Cell, cause: string, advice: string): never {
    const reason = `'${excerpt(text)}' in the column ${this.name} ${cause}`;
    const otherwise = `or set the option detectSpelling.${this.name} to false`;
    throw fileError('read', path, `line ${line}: ${reason}; ${advice}, ${otherwise}`);
  }
}

function readDifferently(text: string, candidates: readonly Candidate[]): boolean {
  return new Set(candidates.map(({ spelling }) => spelling.read(text))).size > 1;
}
