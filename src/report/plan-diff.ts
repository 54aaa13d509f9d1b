import { diffArrays } from 'diff';
import { readPrintedLines, type PrintedLine } from '../spark/plan/printed-lines.js';

/** The search time grows with the square of the changes. Plans that differ by more share nothing worth showing. */
const MAX_CHANGES = 2000;

export type DiffLine = Readonly<
  | { change: 'same'; before: PrintedLine; after: PrintedLine }
  | { change: 'removed'; before: PrintedLine }
  | { change: 'added'; after: PrintedLine }
>;

/** Aligns two printed plans. Ids and depth do not count as changes, since one new operator shifts all below it. */
export function diffPlans(before: string, after: string): DiffLine[] {
  const [old, current] = [readPrintedLines(before), readPrintedLines(after)];
  const identities = (lines: readonly PrintedLine[]): string[] => lines.map(({ identity }) => identity);
  const blocks = diffArrays(identities(old), identities(current), { maxEditLength: MAX_CHANGES }) ?? [
    { removed: true, added: false, count: old.length },
    { removed: false, added: true, count: current.length },
  ];
  return blocks.flatMap(({ added, removed, count }): DiffLine[] => {
    if (added) return current.splice(0, count).map((line) => ({ change: 'added', after: line }));
    const lines = old.splice(0, count);
    if (removed) return lines.map((line) => ({ change: 'removed', before: line }));
    return lines.map((line) => ({ change: 'same', before: line, after: current.shift() ?? line }));
  });
}
