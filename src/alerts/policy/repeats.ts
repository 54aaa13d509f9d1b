import type { Incident } from '../store/decisions.js';
import { formatMs, plural } from '../../base/format.js';
import { formatTime, HOUR_MS } from '../../base/time-spans.js';
import type { RoutedCase } from './cases.js';
import type { Review } from './review.js';
import type { Desk } from './desk.js';

/** Counts a repeat on the first report, and reminds its thread once the channel has not heard of it for long. */
export function countRepeat(
  desk: Desk,
  incident: Incident,
  { problem, route }: RoutedCase,
  { run, options, now }: Review,
): void {
  const { runs, coreMs, lastStartedAt } = desk.decisions.sightingsOf(incident);
  const sequel = `Seen again in ${plural(runs - 1, 'later run')}, last at ${formatTime(lastStartedAt)}.`;
  desk.annotate(incident, sequel, now);

  const { rule, fingerprint } = problem;
  const key = `reminder-${run.runId}-${fingerprint}`;
  // The time can lie ahead, where the clock has been set back.
  if (Math.abs(now - incident.toldAt) < options.remindAfterHours * HOUR_MS || desk.outbox.entry(key)) return;
  // Problems that began together fall due together. A reminder that is put off stays due for the next run.
  if (desk.outbox.queuedSince('reminder', now - HOUR_MS) >= options.maxReportsPerHour) return;
  const cost = coreMs > 0 ? ` It has cost about ${formatMs(coreMs)} of core time so far.` : '';
  desk.decisions.mark(incident, 'reminded', now);
  desk.reply(
    incident,
    run.run,
    {
      kind: 'reminder',
      key,
      mentions: route.mention,
      subject: { job: run.job, rule, fingerprint },
      title: `Still there: ${problem.title} in ${run.job}`,
      lines: [
        problem.summary,
        sequel + cost,
        `Fix: ${problem.fix}`,
        `In full: shufflewatch history ${run.runId}`,
      ],
    },
    now,
  );
}
