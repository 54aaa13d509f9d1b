/** How much a job's tasks may hand to the driver. A task and the scheduler both check, so a refusal comes early. */
import { MAX_RESULT_SIZE } from '../../spark/settings/conf.js';
import type { Settings } from '../../spark/settings/settings.js';
import { SqlError } from '../../spark/sql/sql-error.js';
import { type MapOutput, total } from '../shuffle/map-output.js';

export interface ResultSize {
  readonly rows: number;
  /** In Spark's row format. */
  readonly bytes: number;
  readonly compressedBytes: number;
}

export interface ResultLimit {
  /** A measure that is absent has no limit. */
  readonly most: Partial<ResultSize>;
  readonly refusal: (size: ResultSize) => Error;
}

export const NO_ROWS: ResultSize = { rows: 0, bytes: 0, compressedBytes: 0 };

export function withOutput(size: ResultSize, { records, dataSize, blockSizes }: MapOutput): ResultSize {
  return {
    rows: size.rows + records,
    bytes: size.bytes + dataSize,
    compressedBytes: size.compressedBytes + total(blockSizes),
  };
}

export function exceeds(size: ResultSize, most: ResultLimit['most']): boolean {
  const { rows = Infinity, bytes = Infinity, compressedBytes = Infinity } = most;
  return size.rows > rows || size.bytes > bytes || size.compressedBytes > compressedBytes;
}

export function checkLimits(size: ResultSize, limits: readonly ResultLimit[]): void {
  for (const { most, refusal } of limits) if (exceeds(size, most)) throw refusal(size);
}

/** Spark's own limit, in Spark's words, by which the rules know the failure. */
export function maxResultSize(settings: Settings): ResultLimit {
  const limit = settings.get(MAX_RESULT_SIZE);
  return {
    most: limit > 0 ? { compressedBytes: limit } : {},
    refusal: ({ compressedBytes }) =>
      new SqlError(
        `Total size of serialized results (${compressedBytes} B) is bigger than ${MAX_RESULT_SIZE.key} (${limit} B)`,
      ),
  };
}
