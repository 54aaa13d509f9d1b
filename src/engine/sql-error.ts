/** A place in a statement or a job file. Both numbers start at 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** A failure that the SQL, its data or its settings caused, as opposed to a fault in the engine. */
export class SqlError extends Error {
  override readonly name = 'SqlError';

  constructor(
    reason: string,
    readonly position?: Position,
  ) {
    super(position ? `${reason} (line ${position.line}, column ${position.column})` : reason);
  }
}

export function unsupported(feature: string, position?: Position): SqlError {
  return new SqlError(`The bundled engine does not support ${feature}`, position);
}
