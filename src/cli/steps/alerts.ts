import type { Pipeline } from '../../app/pipeline.js';
import { plural } from '../../base/format.js';
import { readHeldBack } from '../../views/runs/held-back.js';
import type { RunSummary } from '../../views/schemas/run.js';
import { fail, log } from '../output.js';

export async function deliverAlerts({ alerts }: Pipeline): Promise<void> {
  const error = await alerts.drain();
  for (const { channel, alerts: count } of alerts.pendingElsewhere())
    log(
      `shufflewatch: ${plural(count, 'alert')} still pending for ${channel}, which this command is not set up to reach.`,
    );
  if (!error) return;
  const kept = ' The report is kept: the next "run", "watch" or "analyze --notify" on this history posts it.';
  fail(error.message + (error.failure.kind === 'rejected' ? '' : kept));
}

/** Without this, a command that was asked to post reports would seem to have posted them all. */
export function logWhatWasNotPosted(
  { store, alerts: { reach } }: Pipeline,
  runs: readonly RunSummary[],
): void {
  const runIds = runs.map(({ runId }) => runId);
  for (const sentence of readHeldBack(store, runIds)) log(sentence);
  if (reach === 'all') return;
  const sent =
    reach === 'none' ? 'Nothing went to Slack' : 'Only what a route sends to a webhook went to Slack';
  log(`shufflewatch: ${sent}, as SLACK_BOT_TOKEN is not set.`);
}
