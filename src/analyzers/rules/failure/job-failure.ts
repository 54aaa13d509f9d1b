import { failureOf } from '../../query/failure.js';
import { queryRule } from '../../rule.js';
import { CAUSES } from './causes.js';
import { judgeEnding } from './judge-ending.js';
import { diagnoseTunable } from './tunable.js';

/**
 * A lack of memory or disk is a problem wherever it happens, so it is reported with its query. Programs catch other
 * errors and cancel jobs on purpose, so those are judged with the application, by how it ended.
 */
export const jobFailure = queryRule({
  name: 'job-failure',
  description: 'Why a run or a query failed',
  causes: CAUSES,
  needs: [],
  leavesFailuresTo: ['row-skew', 'broadcast-oversized'],
  thresholds: {},
  check(query) {
    const failure = failureOf(query);
    return failure ? [diagnoseTunable(query, failure)] : [];
  },
  checkApplication: judgeEnding,
});
