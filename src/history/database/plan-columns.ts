/** The values that are stored beside a plan's tree. Recording a plan and masking a stored one must agree on them. */
import { createHash } from 'node:crypto';
import type { PlanInfo } from '../../spark/plan/info.js';
import { summarizePlan, type PlanSummary } from '../../spark/plan/summary.js';

/** The readable copies in the `queries` view stop here. The rules use the whole tree. */
const MAX_TEXT_LENGTH = 200_000;

export const hashOf = (json: Buffer): string => createHash('sha1').update(json).digest('base64');
export const summaryOf = (info: PlanInfo): PlanSummary => summarizePlan(info, MAX_TEXT_LENGTH);
