import { shorten } from '../../../base/format.js';
import { groupBy, sum } from '../../../base/statistics.js';
import type { ExecutorLoss } from '../../../model/account/core-timeline.js';
import type { ApplicationFacts } from '../../../model/facts/application-facts.js';
import { diedExecutorsOf } from '../../rules/tasks/losses.js';

export const MOST_LOSSES = 30;
const REASON_LENGTH = 300;

/** One for each lost executor. Where there are too many, the first in each slice of the run stands for the others. */
export function lossesOf(
  application: ApplicationFacts,
  origin: number,
  earlier: readonly ExecutorLoss[] = [],
): ExecutorLoss[] {
  const { span, closedUntil = -Infinity } = application;
  const losses = [
    ...earlier,
    ...diedExecutorsOf(application).flatMap(({ id, removedAt = Infinity, removedReason }) => {
      if (removedAt <= closedUntil || removedAt > span.to) return [];
      const reason = removedReason ? shorten(removedReason, REASON_LENGTH) : null;
      return { atMs: Math.max(0, removedAt - origin), count: 1, executor: id, reason };
    }),
  ];
  if (losses.length <= MOST_LOSSES) return losses;
  const slices = groupBy(losses, ({ atMs }) => Math.floor((MOST_LOSSES * atMs) / (span.to - origin + 1)));
  return [...slices.values()].map((slice) => ({ ...slice[0], count: sum(slice.map(({ count }) => count)) }));
}
