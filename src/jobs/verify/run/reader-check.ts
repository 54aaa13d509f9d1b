/** A plan says how AQE cut a shuffle, and the tasks say what they read. Only where both agree did the plan run. */
import { inputsOf, operatorsOf, readerOf } from '../../../analyzers/query/stage-graph.js';
import type { QueryFacts, StageFacts } from '../../../model/facts.js';
import { formatBytes, plural } from '../../../base/format.js';
import { sum } from '../../../base/statistics.js';
import type { PlanNode } from '../../../spark/plan/tree.js';

/** With these, a stage's tasks are not its readers' partitions, or need not all run. */
const RECUTS = /^(Union|Coalesce|CartesianProduct|\w*Limit|CollectTail|InMemoryTableScan|Scan In-memory)/;

/** A reader knows its bytes from the map status, which rounds each block up by as much as a tenth. */
const ROUNDING = 1.11;

export interface ReaderCheck {
  readonly readers: number;
  readonly disagreement: string | undefined;
}

export function checkReaders(query: QueryFacts): ReaderCheck[] {
  if (query.error !== null) return [];
  return query.stages.flatMap((stage) => {
    const readers = inputsOf(stage).flatMap((input) => readerOf(input) ?? []);
    const isPlain = stage.error === null && !operatorsOf(stage).some(({ name }) => RECUTS.test(name));
    if (!isPlain || readers.length === 0 || readers.length < inputsOf(stage).length) return [];
    const fault = partitionFault(query, stage, readers) ?? byteFault(query, stage, readers);
    return { readers: readers.length, disagreement: fault && `In stage ${stage.id}, ${fault}.` };
  });
}

function partitionFault(
  query: QueryFacts,
  { profile }: StageFacts,
  readers: readonly PlanNode[],
): string | undefined {
  const other = readers
    .map((reader) => query.metric(reader, 'number of partitions'))
    .find((count) => count !== undefined && count !== profile.tasks);
  return other === undefined
    ? undefined
    : `the plan reads ${plural(other, 'partition')}, but ${plural(profile.tasks, 'task')} ended`;
}

function byteFault(query: QueryFacts, stage: StageFacts, readers: readonly PlanNode[]): string | undefined {
  // A local reader does not know its size.
  const planned = sum(readers.map((reader) => query.metric(reader, 'partition data size') ?? NaN));
  const { bytes = 0, records = 0 } = stage.profile.flows.shuffleRead ?? {};
  const written = sum(inputsOf(stage).map((input) => query.metric(input, 'shuffle records written') ?? NaN));
  // A join stops reading one side when the other runs out.
  const isShort = records === written && bytes * ROUNDING < planned;
  return bytes > planned * ROUNDING || isShort
    ? `the plan reads ${formatBytes(planned)}, but the tasks read ${formatBytes(bytes)}`
    : undefined;
}
