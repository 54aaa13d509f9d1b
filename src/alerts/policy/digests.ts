/** One ranked message for all that was not worth a report each: weekly for the cheap, and soon after a flood. */
import type { DigestKind, DigestLine } from '../store/decisions.js';
import { Silences } from '../store/silences.js';
import { formatMs, plural, shorten } from '../../base/format.js';
import { sum } from '../../base/statistics.js';
import { formatTime, MINUTE_MS, WEEK_MS } from '../../base/time-spans.js';
import { digestOf, type Desk } from './desk.js';

const A_MONDAY_MORNING = Date.UTC(1970, 0, 5, 9);
const FLOOD_GATHERING_MS = 10 * MINUTE_MS;
const SHOWN_LINES = 15;

const DIGESTS = {
  flood: {
    dueAfter: (since: number) => since + FLOOD_GATHERING_MS,
    title: (problems: string) => `Too many reports at once: ${problems} folded into this one`,
  },
  weekly: {
    dueAfter: (since: number) => since + WEEK_MS - ((since - A_MONDAY_MORNING) % WEEK_MS),
    title: (problems: string) => `Weekly digest: ${problems} below the cost floor`,
  },
} satisfies Record<DigestKind, unknown>;

/** Queues the digests that are due, and those named in `early` even if they are not. */
export async function queueDigests(
  desk: Desk,
  now: number,
  early: readonly DigestKind[] = [],
): Promise<void> {
  for (const kind of ['flood', 'weekly'] as const) {
    const since = desk.decisions.awaitingSince(kind);
    if (since === undefined) continue;
    // A time far ahead was noted by a clock that has since been set back.
    const isDue = now >= DIGESTS[kind].dueAfter(since) || since > now + WEEK_MS;
    if (!isDue && !early.includes(kind)) continue;
    await desk.store.commit(() => {
      queueDigest(desk, kind, since, now);
    });
  }
}

function queueDigest(desk: Desk, kind: DigestKind, since: number, now: number): void {
  const isSilenced = new Silences(desk.store).at(now);
  const lines = desk.decisions
    .takeFor(kind)
    .filter((line) => !isSilenced(line) && !desk.decisions.incident(line.fingerprint));
  if (lines.length === 0) return;

  const rest = lines.length - SHOWN_LINES;
  const content = {
    kind: 'digest',
    key: `${kind}-${digestOf([now, lines])}`,
    mentions: [],
    title: DIGESTS[kind].title(plural(lines.length, 'problem')),
    lines: [
      `Since ${formatTime(since)}, about ${formatMs(sum(lines.map((line) => line.coreMs)))} of core time in all. Worst first:`,
      ...lines.slice(0, SHOWN_LINES).map(lineText),
      ...(rest > 0 ? [`And ${rest} more, which the history's alert_decisions view lists.`] : []),
    ],
  } as const;
  desk.put({ content }, now);
}

function lineText({ job, rule, summary, runs, coreMs, lastRunId }: DigestLine, index: number): string {
  const cost = coreMs > 0 ? `, about ${formatMs(coreMs)} of core time` : '';
  return `${index + 1}. ${shorten(job, 80)}: ${rule} in ${plural(runs, 'run')}${cost}. ${shorten(summary, 200)} (shufflewatch history ${lastRunId})`;
}
