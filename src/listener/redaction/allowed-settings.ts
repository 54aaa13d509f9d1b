/** The settings that may leave the process. Spark's own logs hold tokens in clear, under any name. */
import { KNOWN_SETTINGS } from '../../spark/conf.js';

const FAMILIES = [
  'spark.sql.adaptive.',
  'spark.sql.files.',
  'spark.sql.cbo.',
  'spark.sql.execution.arrow.',
  'spark.sql.execution.pythonUDF.',
  'spark.dynamicAllocation.',
];

const SIZING = [
  'spark.driver.cores',
  'spark.driver.memory',
  'spark.driver.memoryOverhead',
  'spark.executor.cores',
  'spark.executor.instances',
  'spark.executor.memory',
  'spark.executor.memoryOverhead',
  'spark.task.cpus',
];

const EXECUTION = [
  'spark.buffer.pageSize',
  'spark.eventLog.excludedPatterns',
  'spark.speculation',
  'spark.sql.broadcastTimeout',
  'spark.sql.codegen.wholeStage',
  'spark.sql.maxBroadcastTableSize',
  'spark.sql.ui.explainMode',
];

const IDENTITY = [
  'callSite.short',
  'spark.app.attempt.id',
  'spark.app.id',
  'spark.app.name',
  'spark.app.startTime',
  'spark.databricks.clusterUsageTags.effectiveSparkVersion',
  'spark.databricks.clusterUsageTags.sparkVersion',
  'spark.databricks.job.id',
  'spark.databricks.job.name',
  'spark.databricks.notebook.path',
  'spark.job.description',
  'spark.job.tags',
  'spark.jobGroup.id',
  'spark.master',
  // Named one by one, because a listener's credentials belong under the same prefix.
  'spark.shufflewatch.engine',
  'spark.shufflewatch.job',
  'spark.shufflewatch.owner',
  'spark.sql.execution.id',
  'spark.sql.execution.root.id',
  'spark.yarn.queue',
  'sql.streaming.queryId',
  'streaming.sql.batchId',
];

const KEYS = new Set([...KNOWN_SETTINGS.map(({ key }) => key), ...SIZING, ...EXECUTION, ...IDENTITY]);

export function isAllowedSetting(key: string): boolean {
  return KEYS.has(key) || FAMILIES.some((family) => key.startsWith(family));
}
