/** The steps that the commands which write to the history have in common. */
import { TERMINAL } from '../../alerts/delivery/channel.js';
import { heldBackText } from '../../alerts/render/held-back.js';
import { channelsFrom, terminalChannel, type Printer } from '../../app/channels.js';
import { loadConfig } from '../../app/config.js';
import { Pipeline } from '../../app/pipeline.js';
import { heldOfRuns } from '../../alerts/store/summaries.js';
import type { LockWaiter } from '../../history/database/lock-waiter.js';
import { storeChoices } from '../../history/retention/policy.js';
import { Store } from '../../history/store.js';
import { reaches, type Severity } from '../../model/finding.js';
import { listOf, plural } from '../../base/format.js';
import type { Report } from '../../model/report.js';
import type { RunSummary } from '../../views/schemas/run.js';
import { oneLine } from '../../report/terminal/style.js';
import { EXIT, fail, log, print } from '../output.js';
import type { CommonOptions } from '../options/common.js';

export interface Audience {
  /** Whether to use Slack, if it is set up. */
  readonly slack: boolean;
  /** Shows a report where Slack is not used. A command that prints its runs in full needs none. */
  readonly print?: (report: Report) => void;
}

export async function withPipeline<T>(
  options: CommonOptions & { readonly dryRun?: boolean; readonly waiter?: LockWaiter },
  audience: Audience,
  use: (pipeline: Pipeline) => Promise<T>,
): Promise<T> {
  const config = await loadConfig(options.config);
  const show = printerFor(options, audience);
  if (options.dryRun) {
    const { dryRun } = await import('../../app/dry-run.js');
    return dryRun({ db: options.db, config, env: process.env, show, log }, use);
  }
  const { fallback, routed } = audience.slack
    ? await channelsFrom(process.env, config.routes, show)
    : { fallback: terminalChannel(show), routed: [] };
  const store = options.waiter ? await Store.openWaiting(options.db, options.waiter) : Store.open(options.db);
  try {
    await storeChoices(store, config.retention);
    return await use(new Pipeline(store, fallback, config, routed));
  } finally {
    store.close();
  }
}

function printerFor({ json }: CommonOptions, audience: Audience): Printer {
  return (message, channel, isUpdate) => {
    if (!audience.print) return;
    if (channel !== undefined && !json) {
      const mentions =
        message.mentions.length > 0 ? `, mentioning ${listOf(message.mentions, Infinity)}` : '';
      print(oneLine(`To ${channel}${isUpdate ? ', as an update' : mentions}:`));
    }
    const addressed = { ...message, channel, isUpdate };
    if (addressed.kind === 'report') audience.print(addressed);
    else if (json) print(JSON.stringify(addressed));
    else print(`${[`━━ ${addressed.title}`, ...addressed.lines].map(oneLine).join('\n')}\n`);
  };
}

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

/** For a command that was asked to post the runs' reports, and would otherwise seem to have. */
export function tellWhatWasNotPosted(
  { store, alerts: { reach } }: Pipeline,
  runs: readonly RunSummary[],
): void {
  const runIds = runs.map(({ runId }) => runId);
  for (const held of heldOfRuns(store, runIds))
    if (held.channel !== TERMINAL && held.reason !== 'below-severity') log(heldBackText(held));
  if (reach === 'all') return;
  const sent =
    reach === 'none' ? 'Nothing went to Slack' : 'Only what a route sends to a webhook went to Slack';
  log(`shufflewatch: ${sent}, as SLACK_BOT_TOKEN is not set.`);
}

export function applyFailOn(runs: readonly RunSummary[], floor: Severity | undefined): void {
  const matches = runs
    .flatMap((run) => run.findings)
    .filter((finding) => floor && reaches(finding.severity, floor));
  if (matches.length > 0)
    fail(`${plural(matches.length, 'finding')} of severity ${floor ?? ''} or worse.`, EXIT.failed);
}
