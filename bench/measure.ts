/** What the benchmarks share: a stopwatch, alternating runs, and printing. */
import { median } from '../src/base/statistics.js';

export async function seconds(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** The median seconds of each piece of work. They take turns, so that a slow spell of the machine affects all equally. */
export async function inTurns<Name extends string>(
  rounds: number,
  work: Readonly<Record<Name, () => unknown>>,
): Promise<Record<Name, number>> {
  const entries = Object.entries<() => unknown>(work).map(([name, run]) => ({
    name,
    run,
    times: [] as number[],
  }));
  for (let round = 0; round < rounds; round++)
    for (const { run, times } of entries) times.push(await seconds(run));
  return Object.fromEntries(entries.map(({ name, times }) => [name, median(times)])) as Record<Name, number>;
}

/** Numbers get two decimals. */
export function printRow(label: string, ...cells: (string | number)[]): void {
  const texts = cells.map((cell) => (typeof cell === 'number' ? cell.toFixed(2) : cell).padStart(12));
  console.log(label.padEnd(28) + texts.join(''));
}
