/** The steps that the commands which write to the history have in common. */
import type { Channel } from '../alerts/channel.js';
import { Courier } from '../alerts/courier.js';
import { loadConfig } from '../app/config.js';
import { Pipeline } from '../app/pipeline.js';
import { Store } from '../history/store.js';
import { reaches, type Severity } from '../model/finding.js';
import { plural } from '../model/format.js';
import type { RunSummary } from '../model/run.js';
import { EXIT, fail } from './output.js';
import type { CommonOptions } from './options.js';

export async function withPipeline<T>(
  options: CommonOptions,
  channel: Channel,
  use: (pipeline: Pipeline) => Promise<T>,
): Promise<T> {
  const config = await loadConfig(options.config);
  const store = Store.open(options.db);
  try {
    return await use(new Pipeline(store, channel, config));
  } finally {
    store.close();
  }
}

export async function deliverAlerts({ store, channel }: Pipeline): Promise<void> {
  const error = await new Courier(store, channel).drain();
  if (!error) return;
  const kept = ' The report is kept: the next "run", "watch" or "analyze --notify" on this history posts it.';
  fail(error.message + (error.trouble.kind === 'rejected' ? '' : kept));
}

export function applyFailOn(runs: readonly RunSummary[], floor: Severity | undefined): void {
  const matches = runs
    .flatMap((run) => run.findings)
    .filter((finding) => floor && reaches(finding.severity, floor));
  if (matches.length > 0)
    fail(`${plural(matches.length, 'finding')} of severity ${floor ?? ''} or worse.`, EXIT.failed);
}

/** For a command that prints its runs in full anyway. */
export const alreadyPrinted = (): void => undefined;
