/**
 * How long a report takes from a stage's completion to the call to Slack, under a steady stream of other events.
 * Usage: npm run build && npx tsx bench/latency.ts [REPORTS, by default 100]
 */
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { terminalChannel } from '../src/app/channels.js';
import { Pipeline } from '../src/app/pipeline.js';
import { formatCount, formatMs } from '../src/base/format.js';
import { Store } from '../src/history/store.js';
import { batchesOf, type Envelope } from '../src/listener/envelope.js';
import { EVENT } from '../src/spark/events/event-names.js';
import { startWatch, withRig } from './rig.js';
import { copyOf, interleaved, jobName, recording, seededRandom, take, widened } from './workload.js';

const REPORTS = Number(process.argv[2] ?? 100);
const EVENTS_PER_SECOND = 2000;
/** Slack takes one message a second in a channel, so closer reports would measure that limit. */
const REPORT_SPACING_MS = 1500;
const TICK_MS = 50;
const WARM_UP_MS = 5000;
const BACKGROUND_APPLICATIONS = 200;

/** The recording up to the completion of the stage that makes its report due. The application runs on. */
function untilItsReport(events: readonly Envelope[]): Envelope[] {
  const pipeline = new Pipeline(
    Store.open(':memory:'),
    terminalChannel(() => undefined),
  );
  const due = events.findIndex((envelope) => {
    pipeline.ingest(batchesOf([envelope], false));
    return pipeline.store.get("SELECT 1 FROM alerts WHERE status = 'pending'");
  });
  if (events[due]?.name !== EVENT.stageCompleted)
    throw new Error('No stage of this recording makes a report due.');
  return events.slice(0, due + 1);
}

const troubled = untilItsReport(await recording('row-giant-string'));
const busy = widened(await recording('coalesce-aqe-disabled'), 10);
const completedAt = new Map<string, number>();
const latencies: number[] = [];

const slack = createServer((request, response) => {
  const calledAt = performance.now();
  void text(request).then((body) => {
    for (const [job, at] of completedAt)
      if (body.includes(job) && completedAt.delete(job)) latencies.push(calledAt - at);
    response.end(JSON.stringify({ ok: true, channel: 'C0BENCH', ts: String(calledAt) }));
  });
});
await once(slack.listen(0, '127.0.0.1'), 'listening');

await withRig(async (rig) => {
  // Otherwise the later reports would fold into a digest.
  writeFileSync(join(rig.folder, 'config.yaml'), `alerts: { maxReportsPerHour: ${REPORTS} }`);
  const watch = startWatch(rig, ['--config', 'config.yaml'], {
    SLACK_BOT_TOKEN: 'xoxb-bench',
    SLACK_CHANNEL: 'C0BENCH',
    SLACK_API_URL: `http://127.0.0.1:${(slack.address() as AddressInfo).port}/api/`,
  });
  // The background is stored and analyzed in full. As a backfill, it does not compete for the channel.
  const copies = Array.from({ length: BACKGROUND_APPLICATIONS }, (_, index) => copyOf(busy, REPORTS + index));
  const background = interleaved(copies, seededRandom(1));
  const start = performance.now();
  const elapsed = (): number => performance.now() - start;
  const dueAt = (report: number): number => WARM_UP_MS + report * REPORT_SPACING_MS;
  let [sent, reports] = [0, 0];

  while (latencies.length < REPORTS && elapsed() < dueAt(REPORTS) + 30_000) {
    const events = take(background, (elapsed() / 1000) * EVENTS_PER_SECOND - sent);
    await rig.producer.send(events, { backfill: true });
    sent += events.length;
    if (reports < REPORTS && elapsed() >= dueAt(reports)) {
      // Counted from when it was due, so that a producer that falls behind hides no delay.
      completedAt.set(jobName(reports), start + dueAt(reports));
      await rig.producer.send([...copyOf(troubled, reports++)], { backfill: false });
    }
    await sleep(TICK_MS);
  }
  const rate = sent / (elapsed() / 1000);
  watch.stop();
  const { maxRSS } = await watch.ended;
  if (latencies.length < REPORTS)
    throw new Error(`Only ${latencies.length} of ${REPORTS} reports were posted.`);

  latencies.sort((a, b) => a - b);
  const percentile = (p: number): string => formatMs(latencies[Math.ceil((p / 100) * REPORTS) - 1] ?? NaN);
  console.log(
    `${REPORTS} reports at ${formatCount(rate)} events/s, in ${Math.round((maxRSS * 1024) / 1e6)} MB resident.`,
  );
  console.log(
    `From stage completion to the Slack call: median ${percentile(50)}, p99 ${percentile(99)}, worst ${percentile(100)}.`,
  );
}).finally(() => slack.close());
