import { type Position, SqlError } from '../spark/sql/sql-error.js';

/** The error for valid Spark SQL that this engine cannot run. */
export function unsupported(feature: string, position?: Position): SqlError {
  return new SqlError(`The bundled engine does not support ${feature}`, position);
}
