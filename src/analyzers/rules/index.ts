import type { Rule } from '../rule.js';
import { broadcastDemotion } from './broadcast/broadcast-demotion.js';
import { broadcastOversized } from './broadcast/broadcast-oversized.js';
import { coalesceIneffective } from './parallelism/coalesce-ineffective.js';
import { duplicatePlan } from './planning/duplicate-plan.js';
import { excessiveScan } from './files/excessive-scan.js';
import { jobFailure } from './failure/job-failure.js';
import { missedBroadcast } from './broadcast/missed-broadcast.js';
import { partitionSkew } from './skew/partition-skew.js';
import { regression } from './regression/regression.js';
import { replanOverhead } from './planning/replan-overhead.js';
import { rowSkew } from './skew/row-skew.js';
import { slowUdf } from './udf/slow-udf.js';
import { smallFiles } from './files/small-files.js';
import { spill } from './memory/spill.js';
import { straggler } from './skew/straggler.js';

export const RULES: readonly Rule[] = [
  rowSkew,
  partitionSkew,
  coalesceIneffective,
  replanOverhead,
  broadcastDemotion,
  broadcastOversized,
  excessiveScan,
  duplicatePlan,
  missedBroadcast,
  spill,
  straggler,
  slowUdf,
  smallFiles,
  jobFailure,
  regression,
];
