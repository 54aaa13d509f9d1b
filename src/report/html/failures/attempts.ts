import { formatMs } from '../../../base/format.js';
import type { FailedAttempts } from '../../../views/schemas/failures.js';
import { notesOnAttempts } from '../../failure-words.js';
import type { Content } from '../html.js';
import type { RunLinks } from '../run-links.js';
import { groupList, notes, WHOLE, type Limits } from './group.js';
import { executorsNamed, stageList } from './places.js';

/** The failed task attempts by reason. Nothing if none failed. */
export function failedAttempts(
  attempts: FailedAttempts,
  links: RunLinks,
  { groups, places }: Limits = WHOLE,
): Content {
  const shown = attempts.groups.shown.slice(0, groups);
  const rows = shown.map((group) => ({
    ...group,
    count: group.attempts,
    where: [
      'In ',
      stageList(group.stages, links, places),
      group.executors.count > 0 && [', on ', executorsNamed(group.executors, links, places)],
      group.sources.count > 0 && [', fetching from ', executorsNamed(group.sources, links, places)],
      `. ${formatMs(group.ms)} of task time.`,
    ],
  }));
  return [rows.length > 0 && groupList(rows), notes(notesOnAttempts(attempts, rows.length))];
}
