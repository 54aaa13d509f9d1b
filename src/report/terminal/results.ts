/** A job's results as text or JSON, a piece at a time, so that a result of any size needs little memory. */
import { plural } from '../../base/format.js';
import { messageOf } from '../../base/user-error.js';
import { printable, styled } from './style.js';
import { renderTable } from './table.js';

const SHOWN_ROWS = 20;

type Row = readonly unknown[];

interface Result {
  readonly columns: readonly string[];
  readonly types: readonly string[];
  readonly plan: string;
  readonly rowCount: number;
  readonly pieces: () => AsyncIterable<readonly Row[]> | Iterable<readonly Row[]>;
}

/** The first rows of a result. The rest are not read. */
export async function renderResult({ columns, types, rowCount, pieces }: Result): Promise<string> {
  const top: Row[] = [];
  for await (const piece of pieces())
    if (top.push(...piece.slice(0, SHOWN_ROWS - top.length)) === SHOWN_ROWS) break;

  // EXPLAIN's one cell is a tree of many lines, which a table would flatten and cut.
  const text = columns.join() === 'plan' && rowCount === 1 && top[0]?.[0];
  if (typeof text === 'string' && text.startsWith('== ')) return printable(text.trimEnd());

  const rest =
    rowCount > SHOWN_ROWS ? `, of which the first ${SHOWN_ROWS} are shown (--json prints all)` : '';
  return `${renderTable(columns, top, types)}\n${styled('dim', plural(rowCount, 'row') + rest)}`;
}

export interface JsonOptions {
  /** Puts each row on its own line. Otherwise each piece ends a line, so that `head` need not read everything. */
  readonly isPretty: boolean;
  /** Cuts the output short. */
  readonly signal: AbortSignal;
  /** Called with the reason if the output is cut short. */
  readonly onCut: (message: string) => void;
}

/** The `results` array. It stays valid JSON if it is cut short: the current result gets `omittedRows`, and an error follows. */
export async function* resultsAsJson(
  results: readonly (Result | { readonly error: string })[],
  options: JsonOptions,
): AsyncGenerator<string> {
  yield '[';
  for (const [i, result] of results.entries()) {
    if (i > 0) yield options.isPretty ? ',\n' : ',';
    if ('error' in result) yield JSON.stringify(result);
    else {
      const error = yield* resultAsJson(result, options);
      if (error === undefined) continue;
      options.onCut(error);
      yield `,${JSON.stringify({ error })}`;
      break;
    }
  }
  yield ']';
}

/** Returns the reason if rows had to be omitted. */
async function* resultAsJson(
  { columns, types, plan, rowCount, pieces }: Result,
  { isPretty, signal }: JsonOptions,
): AsyncGenerator<string, string | undefined> {
  let printed = 0;
  let error: string | undefined;
  yield `{"columns":${JSON.stringify(columns)},"types":${JSON.stringify(types)},"rows":[`;
  try {
    for await (const piece of pieces()) {
      if (signal.aborted) throw new Error('Printing was interrupted');
      if (piece.length === 0) continue;
      const text = isPretty
        ? piece.map((row) => `\n  ${JSON.stringify(row)}`).join()
        : JSON.stringify(piece).slice(1, -1);
      yield (printed === 0 ? '' : isPretty ? ',' : ',\n') + text;
      printed += piece.length;
    }
  } catch (fault) {
    error = messageOf(fault);
  }
  const omitted = error === undefined ? '' : `"omittedRows":${rowCount - printed},`;
  yield `],${omitted}"plan":${JSON.stringify(plan)}}`;
  return error;
}
