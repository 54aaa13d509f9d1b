/** The memory of an executor or the driver, from Spark's executor metrics. */
import { z } from 'zod';
import { count, detail, metric } from './fields.js';

/** Spark's name for each kind of memory, in the order in which Spark writes them. */
export const MEMORY_METRICS = {
  heapBytes: 'JVMHeapMemory',
  /** Memory that the JVM itself uses, such as classes and compiled code. */
  nonHeapBytes: 'JVMOffHeapMemory',
  /** Execution and storage memory together. */
  onHeapUnifiedBytes: 'OnHeapUnifiedMemory',
  offHeapUnifiedBytes: 'OffHeapUnifiedMemory',
  directBytes: 'DirectPoolMemory',
  /** Resident sizes are measured only with `spark.executor.processTreeMetrics.enabled`. */
  jvmResidentBytes: 'ProcessTreeJVMRSSMemory',
  pythonResidentBytes: 'ProcessTreePythonRSSMemory',
  otherResidentBytes: 'ProcessTreeOtherRSSMemory',
} as const;

/** The highest sample of each kind. Spark samples at every heartbeat, so the true peak can be higher. */
export type MemoryPeaks = { readonly [Kind in keyof typeof MEMORY_METRICS]?: number };

export type ExecutorMetrics = Partial<Record<(typeof MEMORY_METRICS)[keyof MemoryPeaks], number>>;

/** Spark writes all zeros where it took no sample. So a sample with a heap of zero reads as absent. */
export const executorMetrics = detail(
  z
    .object({
      ...Object.fromEntries(Object.values(MEMORY_METRICS).map((name) => [name, metric])),
      JVMHeapMemory: count,
    })
    .transform((metrics): ExecutorMetrics | undefined => (metrics.JVMHeapMemory > 0 ? metrics : undefined)),
);

const KINDS = Object.keys(MEMORY_METRICS) as (keyof MemoryPeaks)[];

/** The higher of `peaks` and a new sample, for each kind of memory. */
export function peaksWith(peaks: MemoryPeaks | undefined, sample: ExecutorMetrics): MemoryPeaks {
  const higher = { ...peaks };
  for (const kind of KINDS) {
    const bytes = sample[MEMORY_METRICS[kind]];
    const isMeasured = !kind.endsWith('ResidentBytes') || Boolean(sample.ProcessTreeJVMRSSMemory);
    if (bytes !== undefined && isMeasured) higher[kind] = Math.max(bytes, higher[kind] ?? bytes);
  }
  return higher;
}
