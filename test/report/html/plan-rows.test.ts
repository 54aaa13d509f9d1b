import { describe, expect, test } from 'vitest';
import { planRows } from '../../../src/report/html/plan/plan-rows.js';

describe('two plans', () => {
  test("are unchanged if only the final flag and Spark's row transitions differ", () => {
    const rows = planRows(
      'AdaptiveSparkPlan isFinalPlan=false\n  FileScan t',
      'AdaptiveSparkPlan isFinalPlan=true\n  ColumnarToRow\n    FileScan t',
    );
    expect(rows.map(({ isChanged }) => isChanged)).toEqual([false, false, false]);
  });

  test("are aligned by kind of operator where a vendor's engine replaces every operator", () => {
    const rows = planRows('SortMergeJoin\nFileScan t', 'PhotonResultStage\nPhotonHashJoin\nPhotonScan t');
    expect(rows.map((row) => ({ ...row, before: row.before?.identity, after: row.after?.identity }))).toEqual(
      [
        { isChanged: true, after: 'PhotonResultStage' },
        { isChanged: true, before: 'SortMergeJoin', after: 'PhotonHashJoin' },
        { isChanged: true, before: 'FileScan t', after: 'PhotonScan t' },
      ],
    );
  });
});
