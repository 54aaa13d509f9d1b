import { MAX_PARTITION_BYTES, MIN_FILE_PARTITIONS, OPEN_COST } from '../../../spark/settings/conf.js';
import type { Settings } from '../../../spark/settings/settings.js';
import { SqlError } from '../../../spark/sql/sql-error.js';
import { defaultParallelism, MAX_PARTITIONS } from '../../settings.js';
import { formatOf } from '../formats.js';
import type { DataFile, FileSplit, Layout } from '../table.js';

const lengthOf = ({ start, end }: FileSplit): number => end - start;

/** Each task's splits, as Spark's FilePartition packs them. */
export function splitFiles(table: Layout, files: readonly DataFile[], settings: Settings): FileSplit[][] {
  const openCost = settings.get(OPEN_COST);
  const total = files.reduce((sum, { size }) => sum + size + openCost, 0);
  const share = Math.floor(total / (settings.get(MIN_FILE_PARTITIONS) ?? defaultParallelism(settings)));
  const limit = Math.max(1, Math.min(settings.get(MAX_PARTITION_BYTES), Math.max(openCost, share)));
  if (files.reduce((sum, { size }) => sum + size, 0) / limit > MAX_PARTITIONS)
    throw new SqlError(`The scan would have over ${MAX_PARTITIONS} tasks; raise ${MAX_PARTITION_BYTES.key}`);

  const format = formatOf(table.format);
  const splits = files.flatMap((file) => {
    const step = format.isSplittable(file.path, table.options) ? limit : file.size;
    return Array.from({ length: Math.ceil(file.size / step) }, (_, i) => ({
      file,
      start: i * step,
      end: Math.min(file.size, (i + 1) * step),
    }));
  });

  const tasks: FileSplit[][] = [];
  let filled = Infinity;
  for (const split of splits.sort((a, b) => lengthOf(b) - lengthOf(a))) {
    if (filled + lengthOf(split) > limit) {
      tasks.push([]);
      filled = 0;
    }
    tasks.at(-1)!.push(split);
    filled += lengthOf(split) + openCost;
  }
  return tasks;
}
