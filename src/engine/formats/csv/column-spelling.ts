/**
 * Finds how one column spells its numbers or dates. Each cell rules out the spellings that cannot read it:
 * `01/02/2025` leaves day first and month first, and a later `25/02/2025` leaves one.
 */
import { type DataType, VOID } from '../../data-type.js';
import { fileError } from '../open-file.js';
import type { Options } from '../table.js';
import { mergeInferred } from '../text/infer-type.js';
import { excerpt } from '../text/lines.js';
import { currencyOf } from './shown-numbers.js';
import { type Family, lacksCentury, type Spelling } from './spellings.js';

export interface Cell {
  readonly text: string;
  readonly path: string;
  readonly line: number;
}

export interface Settled {
  readonly type: DataType;
  /** The column's own. */
  readonly options: Options;
}

interface Candidate {
  readonly spelling: Spelling;
  type: DataType;
}

const NO_VALUE = /^(?:#?N\/A|NA|NULL|None|\\N)$/i;
/** A dash may be zero or nothing, and a formula's error hides a value that a sum would miss. */
const PLACEHOLDER = /^(?:(?:\p{Sc}\s*)?[-\u2013\u2014]|#[A-Z/0]+[!?])$/u;
/** An IP address or a telephone number has the look of grouped digits. */
const IDENTIFIER = /^(?:\d{1,3}(?:\.\d{1,3}){3}|\d{3}(?: \d{3}){2,})$/;

export class ColumnSpelling {
  /** Whether a cell was neither a number nor a date, after which no other matters. */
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

  constructor(
    private readonly name: string,
    private readonly families: readonly Family[],
  ) {}

  /** The decimal mark, if the cells so far allow only one. */
  get decimalMark(): string | undefined {
    const marks = this.candidates.flatMap(({ spelling }) => spelling.option?.value ?? []);
    return !this.isText && this.family?.noun === 'numbers' && marks.length === 1 ? marks[0] : undefined;
  }

  see(cell: Cell): void {
    const text = cell.text.trim();
    if (NO_VALUE.test(text) || PLACEHOLDER.test(text)) {
      if (this.placeholders.size < 2 && !this.placeholders.has(cell.text))
        this.placeholders.set(cell.text, cell);
      return;
    }
    const readsIt = ({ spellings }: Family): boolean => spellings.some(({ typeOf }) => typeOf(text));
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
    this.hasOnlyIdentifiers &&= IDENTIFIER.test(text);
    const currency = currencyOf(text);
    this.currency ??= currency;
    if (left.length === 0 || (currency && currency !== this.currency)) this.misfit ??= cell;
    else this.candidates = left;
    if (!this.ambiguous && readDifferently(text, left)) this.ambiguous = cell;
  }

  /** Gives nothing for a column of text. `1.234` is read as Spark reads it, unless commas may be the mark. */
  settle(suspectsCommas: boolean): Settled | undefined {
    if (this.isText || !this.family || this.hasOnlyIdentifiers) return undefined;
    if (this.misfit)
      this.refuse(this.misfit, `is not spelled like the ${this.family.noun} above it`, 'spell them alike');

    const best = this.candidates[0]!;
    const { option } = best.spelling;
    // A date is also a timestamp without its time, and that is no doubt.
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

    const [needed] = rivals;
    const options = needed ? { [needed.name.toLowerCase()]: needed.value } : {};
    return { type: best.type, options: { ...options, ...this.nullOption() } };
  }

  private nullOption(): Options {
    const [only, other] = this.placeholders.values();
    const among = `stands among ${this.family!.noun}`;
    if (other) this.refuse(other, `${among}, as does '${only!.text}'`, 'write a missing value in one way');
    if (only && !NO_VALUE.test(only.text.trim()))
      this.refuse(only, among, `if it is no value, set the option nullValue.${this.name} to '${only.text}'`);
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
