/** The limits of the actions that hold a whole result in memory. */
import { SqlError } from '../../spark/sql/sql-error.js';
import { RowBudget } from '../row-budget.js';
import type { ResultLimit } from '../scheduler/result-limit.js';

const WAYS_OUT = 'Loop over toLocalIterator(), or save the rows with write()';

export function collectBudget(): RowBudget {
  return new RowBudget(
    1 / 3,
    (budget) =>
      new SqlError(
        `The result is too large for collect(), which holds at most ${budget}, a third of Node's heap. ${WAYS_OUT}`,
      ),
  );
}

/** Arrow's offsets have 32 bits, and its buffers are outside the heap. */
export const ARROW_LIMIT: ResultLimit = {
  most: { bytes: 2 ** 31 - 1 },
  refusal: () =>
    new SqlError(`The result is too large for toArrow(), which holds at most 2 GiB. ${WAYS_OUT}`),
};
