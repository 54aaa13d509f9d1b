/**
 * All of TPC-H on the bundled engine against itself: with fewer workers, less memory and more data.
 *
 *   npx tsx bench/engine-scaling.ts
 */
import { EVENT } from '../src/spark/events/event-names.js';
import { checkEvent } from '../src/spark/events/events.js';
import type { Properties } from '../src/spark/settings/settings.js';
import { printRow, seconds } from './measure.js';
import { assertSameAnswer } from './tpch/compare.js';
import { bundled, duckdb } from './tpch/contenders.js';
import { queries, tablesAt } from './tpch/workload.js';

/** Times a second pass. The first warms the engine up, and checks its answers against DuckDB's. */
async function measure(label: string, scale: number, settings: Properties, base?: number): Promise<number> {
  let spilled = 0;
  const ours = bundled(tablesAt(scale), settings, (raw) => {
    const check = checkEvent(raw);
    if (check.kind === 'known' && check.event.Event === EVENT.taskEnd)
      spilled += check.event['Task Metrics']?.['Disk Bytes Spilled'] ?? 0;
  });
  const oracle = await duckdb(tablesAt(scale));
  for (const [number, sql] of queries())
    assertSameAnswer(await ours.answer(sql), await oracle.answer(sql), `Query ${number}`);
  await oracle.close();

  spilled = 0;
  const time = await seconds(async () => {
    for (const sql of queries().values()) await ours.answer(sql);
  });
  await ours.close();
  printRow(label, time, time / (base ?? time), spilled / 1e6);
  return time;
}

printRow('', 'seconds', 'ratio', 'MB spilled');
const base = await measure('SF1, two workers', 1, {});
await measure('One worker', 1, { 'spark.default.parallelism': '1' }, base);
await measure('A limit of 512 MiB', 1, { 'spark.shufflewatch.memoryLimit': '512m' }, base);
await measure('A limit of 64 MiB', 1, { 'spark.shufflewatch.memoryLimit': '64m' }, base);
await measure('SF3', 3, {}, await measure('SF0.3', 0.3, {}));
