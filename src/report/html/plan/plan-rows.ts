/** Lays two plans out as rows, with each removed operator beside the one that replaced it. */
import { diffArrays } from 'diff';
import type { PrintedLine } from '../../../spark/plan/printed-lines.js';
import { diffPlans } from '../../plan-diff.js';

export interface PlanRow {
  readonly isChanged: boolean;
  readonly before?: PrintedLine;
  readonly after?: PrintedLine;
}

/** Past this many edits, the removed and the added lines have too little in common to be worth aligning. */
const MAX_EDITS = 500;

export function planRows(initial: string, final: string): PlanRow[] {
  const rows: PlanRow[] = [];
  const removed: PrintedLine[] = [];
  const added: PrintedLine[] = [];
  const endChange = (): void => {
    for (const row of alignByFamily(removed.splice(0), added.splice(0))) rows.push(row);
  };
  for (const line of diffPlans(initial, final)) {
    if (line.change === 'removed') removed.push(line.before);
    else if (line.change === 'added') added.push(line.after);
    else {
      endChange();
      rows.push({ isChanged: false, before: line.before, after: line.after });
    }
  }
  endChange();
  return rows;
}

function alignByFamily(removed: PrintedLine[], added: PrintedLine[]): PlanRow[] {
  const families = (lines: readonly PrintedLine[]): string[] => lines.map(({ family }) => family);
  const blocks = diffArrays(families(removed), families(added), { maxEditLength: MAX_EDITS }) ?? [
    { removed: false, added: false, count: Math.max(removed.length, added.length) },
  ];
  return blocks.flatMap((block) =>
    Array.from({ length: block.count }, (): PlanRow => {
      const before = block.added ? undefined : removed.shift();
      const after = block.removed ? undefined : added.shift();
      return { isChanged: before !== undefined || !after?.isConversion, before, after };
    }),
  );
}
