/** Compares the rows that two runs wrote. They may be too many to collect, so the engine compares them in SQL. */
import { UserError } from '../../../base/user-error.js';
import type { Comparison } from '../../../model/verification.js';
import { quoteName, quoteValue } from '../../../spark/sql/quoting.js';
import type { Engine, Rows } from '../../engine.js';
import type { Output } from '../run/sandbox.js';
import { classifyUnmatched } from './rows.js';

/** With more unmatched rows than this, we do not check whether rounding explains them. */
const MOST_UNMATCHED = 100_000;
const JOB_NAME = 'shufflewatch comparison';

/** A run's outputs by name. */
export type Outputs = ReadonlyMap<string, Output>;

export async function compareOutputs(engine: Engine, before: Outputs, after: Outputs): Promise<Comparison[]> {
  const comparisons: Comparison[] = [];
  const written = await describe(engine, [...before.values(), ...after.values()]);
  for (const name of new Set([...before.keys(), ...after.keys()])) {
    const [old, current] = [before, after].map((outputs) => written.get(outputs.get(name)));
    const counts = { name, rowsBefore: old?.count ?? null, rowsAfter: current?.count ?? null };
    if (!old || old.columns !== current?.columns) {
      const mismatch =
        old && current && `its columns are (${old.columns}) before and (${current.columns}) after`;
      comparisons.push({
        ...counts,
        status: 'different',
        onlyBefore: [],
        onlyAfter: [],
        ...(mismatch && { mismatch }),
      });
      continue;
    }
    const { lost, gained, types } = await unmatchedRows(
      engine,
      [old.view, current.view],
      old.select,
      current.select,
    );
    comparisons.push({ ...counts, ...classifyUnmatched(lost, gained, types) });
  }
  return comparisons;
}

/**
 * The rows that each query has and the other lacks. If there are too many to list, `types` is empty, so that no
 * difference is accepted as rounding.
 */
export async function unmatchedRows(
  engine: Engine,
  views: readonly string[],
  old: string,
  current: string,
): Promise<{ lost: Rows['rows']; gained: Rows['rows']; types: Rows['types'] }> {
  const except = (rows: string, others: string): string =>
    `${rows} EXCEPT ALL ${others} LIMIT ${MOST_UNMATCHED}`;
  const [first, second] = await query(engine, [...views, except(old, current), except(current, old)]);
  const [lost, gained] = [first?.rows ?? [], second?.rows ?? []];
  const isWhole = Math.max(lost.length, gained.length) < MOST_UNMATCHED;
  return { lost, gained, types: isWhole ? (first?.types ?? []) : [] };
}

/** The outputs that a failed job had finished writing. */
export async function finishedOutputs(engine: Engine, outputs: Outputs): Promise<Outputs> {
  const finished = new Map<string, Output>();
  for (const [name, output] of outputs) {
    const { results } = await engine.run({ name: JOB_NAME, sql: viewOf('old', output.folder) }, {}, []);
    if (results.every((result) => !('error' in result))) finished.set(name, output);
  }
  return finished;
}

export const viewOf = (name: string, folder: string): string =>
  `CREATE TEMPORARY VIEW ${name} USING parquet OPTIONS (path ${quoteValue(folder)})`;

interface Written {
  readonly view: string;
  readonly select: string;
  readonly columns: string;
  readonly count: number;
}

/** Describes all the outputs in one application, since each application takes a while to start. */
async function describe(
  engine: Engine,
  outputs: readonly Output[],
): Promise<Map<Output | undefined, Written>> {
  if (outputs.length === 0) return new Map();
  const results = await query(
    engine,
    outputs.flatMap(({ folder }, i) => [
      viewOf(`output${i}`, folder),
      `SELECT * FROM output${i} LIMIT 0`,
      `SELECT count(*) FROM output${i}`,
    ]),
  );
  return new Map(
    outputs.map((output, i) => [output, writtenOf(output, `output${i}`, results.slice(2 * i, 2 * i + 2))]),
  );
}

function writtenOf({ folder, keepsNames }: Output, name: string, [shape, total]: readonly Rows[]): Written {
  const { columns = [], types = [] } = shape ?? {};
  // Spark's set operations do not accept map columns.
  const cells = columns.map((column, i) =>
    types[i]?.includes('map<') ? `CAST(${quoteName(column)} AS STRING)` : quoteName(column),
  );
  return {
    view: viewOf(name, folder),
    select: `SELECT ${cells.join(', ')} FROM ${name}`,
    columns: types.map((type, i) => (keepsNames ? `${columns[i] ?? ''} ${type}` : type)).join(', '),
    count: Number(total?.rows[0]?.[0]),
  };
}

async function query(engine: Engine, statements: readonly string[]): Promise<Rows[]> {
  const { results } = await engine.run({ name: JOB_NAME, sql: statements.join(';\n') }, {}, []);
  return results.map((result) => {
    if ('error' in result) throw new UserError(`Cannot compare what the job wrote: ${result.error}`);
    return result;
  });
}
