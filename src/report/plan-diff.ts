import { diffArrays } from 'diff';
import { withoutIds } from '../spark/plan/text.js';

/** The search takes time with the square of the changes. Plans that differ by more have nothing in common worth showing. */
const MAX_CHANGES = 2000;

export type PlanLine = Readonly<
  | { change: 'same'; before: string; after: string }
  | { change: 'removed'; before: string }
  | { change: 'added'; after: string }
>;

/** Aligns two plan texts by their operators. Ids and depth are no change: one new node moves all below it. */
export function diffPlans(before: string, after: string): PlanLine[] {
  const [old, current] = [linesOf(before), linesOf(after)];
  const runs = diffArrays(old.map(essence), current.map(essence), { maxEditLength: MAX_CHANGES }) ?? [
    { removed: true, added: false, count: old.length },
    { removed: false, added: true, count: current.length },
  ];
  let [i, j] = [0, 0];
  return runs.flatMap(({ added, removed, count }) =>
    Array.from({ length: count }, (): PlanLine => {
      if (added) return { change: 'added', after: current[j++] ?? '' };
      if (removed) return { change: 'removed', before: old[i++] ?? '' };
      return { change: 'same', before: old[i++] ?? '', after: current[j++] ?? '' };
    }),
  );
}

const linesOf = (plan: string): string[] => plan.split('\n').filter((line) => line.trim() !== '');

const essence = (line: string): string => withoutIds(line.replace(/, \[(plan_)?id=#?\d+\]/g, '')).trim();
