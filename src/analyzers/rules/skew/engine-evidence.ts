/** Picks, from what the bundled engine measured, the part that bears on a finding. Spark's logs have none of it. */
import type { QueryFacts } from '../../../model/facts.js';
import type { Quotation } from '../../../model/finding.js';
import type {
  AdaptiveRule,
  Decline,
  KeyCount,
  KeyPart,
  LargestRow,
} from '../../../spark/events/engine-evidence.js';
import type { PlanNode } from '../../../spark/plan/tree.js';
import { quoted } from '../../findings/figures.js';
import { heaviestReadFrom, type HeavyTask } from './heavy-task.js';
import { stageWriting } from '../../query/stage-graph.js';

/** A row that is not this many times the usual width does not explain a heavy task. */
const GIANT_ROW_FACTOR = 10;
/** Nor does a key with less than this share of the task's records. */
const HOT_KEY_SHARE = 0.25;

/** The rule's last word on these shuffles, or else on the query as a whole. */
export function declineOver(
  query: QueryFacts,
  rule: AdaptiveRule,
  shuffles: readonly PlanNode[],
): Decline | undefined {
  const writers = shuffles.flatMap((shuffle) => stageWriting(query, shuffle)?.id ?? []);
  return query.engine.lastDecline(rule, writers);
}

export function reasonSentence({ reason }: Decline): string {
  return `The engine's reason: "${reason.replace(/\.$/, '')}".`;
}

/** The largest row where the trail starts. A file has no key, so that may come from a shuffle further on. */
export function giantRowOn(query: QueryFacts, trail: readonly HeavyTask[]): LargestRow | undefined {
  const rows = trail.flatMap(({ stage, flowName, flow }) => {
    const row = query.engine.largestRow(stage, flowName);
    return row && row.bytes >= GIANT_ROW_FACTOR * flow.typical.bytesPerRecord ? row : [];
  });
  const [first] = rows;
  const keyed = rows.find(({ key, columnBytes }) => key.length > 0 && columnBytes === first?.columnBytes);
  return first && { ...first, key: keyed?.key ?? [] };
}

export interface CountedKey extends KeyCount {
  /** Of the shuffle's rows. */
  readonly share: number;
}

/** The key that fills a heavy task. Where AQE split a heavier key's partition, that is not the shuffle's heaviest. */
export function keyBehind(
  query: QueryFacts,
  task: HeavyTask,
  shuffle: PlanNode,
  isPiece: boolean,
): CountedKey | undefined {
  const writer = stageWriting(query, shuffle);
  const counts = writer && query.engine.hotKeys(writer);
  const records = heaviestReadFrom(task.stage, shuffle).records || task.flow.heaviest.records;
  const key = counts?.keys.find(({ rows }) => isPiece || rows <= records);
  if (!counts || !key || key.rows < HOT_KEY_SHARE * records) return undefined;
  return { ...key, share: key.rows / Math.max(counts.rows, 1) };
}

export function quotedKey(label: string, key: readonly KeyPart[]): Quotation {
  return quoted(label, key.map(({ name, value }) => `${name} = ${value ?? 'NULL'}`).join(', '));
}
