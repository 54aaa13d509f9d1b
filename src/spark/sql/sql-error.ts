/** A place in a statement or a job file. Both numbers start at 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** A failure that the SQL, its data or its settings caused, as opposed to a bug in shufflewatch. */
export class SqlError extends Error {
  override readonly name = 'SqlError';

  constructor(
    reason: string,
    readonly position?: Position,
  ) {
    super(position ? `${reason} (line ${position.line}, column ${position.column})` : reason);
  }
}

/** Runs `work`, and adds the position to any SqlError from it that has none. */
export function at<T>(position: Position, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof SqlError && !error.position ? new SqlError(error.message, position) : error;
  }
}
