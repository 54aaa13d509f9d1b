import type { QueryFacts, StageFacts } from '../../../model/facts.js';
import { formatMs, formatShare, listOf, plural } from '../../../base/format.js';
import { sum } from '../../../base/statistics.js';
import { isUdf } from '../../../spark/plan/kinds.js';
import { estimated, measured } from '../../findings/figures.js';
import { placeOf } from '../../findings/place.js';
import { KNOWN_PLAN } from '../../needs.js';
import { queryRule, threshold, type Advice, type Diagnosis, type Thresholds } from '../../rule.js';
import { wasteIn } from '../../findings/severity.js';
import { operatorsOf } from '../../query/stage-graph.js';

const thresholds = {
  minMs: threshold(5000, 'Starting the Python workers alone takes a second or two.'),
  minShare: threshold(0.5, 'Below this, the stage is slow for another reason.'),
};

/** Handing a row to Python and back takes a hundredth of this. */
const SLOW_ROW_MS = 1;

const CAUSES = ['row-by-row', 'slow-function'] as const;

export const slowUdf = queryRule({
  name: 'slow-udf',
  description: 'Time spent in a Python function that is called row by row',
  causes: CAUSES,
  needs: [KNOWN_PLAN],
  thresholds,
  check: (query, limits) => query.stages.flatMap((stage) => slowIn(query, stage, limits) ?? []),
});

function slowIn(
  query: QueryFacts,
  stage: StageFacts,
  limits: Thresholds<typeof thresholds>,
): Diagnosis<(typeof CAUSES)[number]> | undefined {
  const udfs = operatorsOf(stage)
    .filter(isUdf)
    .filter(({ language, input }) => language === 'python' && input === 'row');
  const [first] = udfs;
  if (!first) return undefined;

  // Spark's own timer for Python also runs while the JVM feeds it, so it is held to the time that the JVM stood idle.
  const { idleMs, coreMs } = stage.profile;
  const timed = sum(udfs.map(({ measured }) => measured.ms ?? Infinity));
  const pythonMs = Math.min(timed, idleMs);
  if (pythonMs < limits.minMs || pythonMs < coreMs * limits.minShare) return undefined;

  const names = [...new Set(udfs.flatMap(({ functions }) => functions))];
  const { rows } = first.measured;
  const cause = rows && pythonMs / rows >= SLOW_ROW_MS ? 'slow-function' : 'row-by-row';
  const place = placeOf(query, stage, first);
  return {
    cause,
    stage: stage.id,
    summary:
      `Stage ${stage.id} spent about ${formatMs(pythonMs)}, ${formatShare(pythonMs / coreMs)} of its core time, waiting for ` +
      `Python to run ${listOf(names)} row by row${rows === undefined ? '' : `, on ${plural(rows, 'row')}`}.`,
    place,
    identity: [...names, ...place.tables],
    impact: wasteIn(query, stage, pythonMs, { upperBound: true }),
    evidence: {
      pythonMs: estimated('Waiting for Python', pythonMs, 'ms'),
      coreMs: measured('Core time of the stage', coreMs, 'ms'),
      ...(rows !== undefined && { rows: measured('Rows', rows, 'count') }),
    },
    remedy: cause === 'slow-function' ? callLessOften(names, pythonMs / (rows ?? 1)) : leaveRowByRow(names),
  };
}

function callLessOften(names: readonly string[], msPerRow: number): Advice {
  return {
    text:
      `A row takes ${formatMs(msPerRow)}, so the time is inside ${listOf(names)}, and a pandas UDF alone would not help. ` +
      'Call it once for each distinct input and join the results back. If it calls a service, send rows in batches from mapInPandas.',
  };
}

function leaveRowByRow(names: readonly string[]): Advice {
  const name = names.find((each) => /^\w+$/.test(each)) ?? 'function';
  return {
    text:
      `Replace ${listOf(names)} with Spark's built-in functions, which stay in the JVM. ` +
      'Where none fits, make it a pandas UDF that works on a whole column.',
    code: ['@pandas_udf("<type>")', `def ${name}(column: pd.Series) -> pd.Series:`, '    ...'].join('\n'),
  };
}
