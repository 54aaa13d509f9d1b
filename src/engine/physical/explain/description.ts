import type { MetricName } from '../../metrics.js';

/** How one node of a physical plan appears in EXPLAIN and in listener events. */
export interface Description {
  readonly name: string;
  readonly text: string;
  readonly metrics: readonly MetricName[];
  readonly metadata?: Readonly<Record<string, string>>;
}
