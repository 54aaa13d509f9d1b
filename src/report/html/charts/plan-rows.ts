/** Two plans as rows, in which an operator stands beside the one that took its place. */
import { diffArrays } from 'diff';
import { diffPlans } from '../../plan-diff.js';

export interface Row {
  readonly isChanged: boolean;
  readonly before?: string;
  readonly after?: string;
}

/** Past this, two stretches have too little in common to be worth aligning. */
const MAX_EDITS = 500;
/** Spark puts these above columnar scans as it runs each stage. They are no decision of AQE's. */
const TRANSITION = /^\s*(ColumnarToRow|RowToColumnar)$/;

export function planRows(initial: string, final: string): Row[] {
  const withoutState = (plan: string): string => plan.replace(/(?<=AdaptiveSparkPlan) isFinalPlan=\w+/g, '');
  const rows: Row[] = [];
  const removed: string[] = [];
  const added: string[] = [];
  const closeChange = (): void => {
    for (const row of paired(removed.splice(0), added.splice(0))) rows.push(row);
  };
  for (const line of diffPlans(withoutState(initial), withoutState(final))) {
    if (line.change === 'removed') removed.push(line.before);
    else if (line.change === 'added') added.push(line.after);
    else {
      closeChange();
      rows.push({ isChanged: false, before: line.before, after: line.after });
    }
  }
  closeChange();
  return rows;
}

/** The last word of an operator's name, so that SortMergeJoin meets BroadcastHashJoin, and FileScan PhotonScan. */
const kindOf = (line: string): string =>
  /[A-Z]?[a-z]*$/.exec(/\w{1,80}/.exec(line.replace('Reused ', ''))?.[0] ?? '')?.[0] ?? '';

function paired(removed: string[], added: string[]): Row[] {
  const runs = diffArrays(removed.map(kindOf), added.map(kindOf), { maxEditLength: MAX_EDITS }) ?? [
    { removed: false, added: false, count: Math.max(removed.length, added.length) },
  ];
  return runs.flatMap((run) =>
    Array.from({ length: run.count }, (): Row => {
      const before = run.added ? undefined : removed.shift();
      const after = run.removed ? undefined : added.shift();
      return { isChanged: before !== undefined || !TRANSITION.test(after ?? ''), before, after };
    }),
  );
}
