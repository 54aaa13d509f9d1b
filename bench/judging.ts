/**
 * The CPU time of storing and judging one application, against one of a tenth the size.
 *
 *   npx tsx bench/judging.ts [PATTERN, such as 'live.*stages']
 */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { terminalChannel } from '../src/app/channels.js';
import { DEFAULT_CONFIG } from '../src/app/config.js';
import { Pipeline } from '../src/app/pipeline.js';
import { SYSTEM_CLOCK } from '../src/base/clock.js';
import { median } from '../src/base/statistics.js';
import { recordEvents } from '../src/history/record/index.js';
import { Store } from '../src/history/store.js';
import { batchesOf } from '../src/listener/envelope.js';
import type { RunEvents } from '../src/model/run.js';
import { branches, liveBatches, newQueries, sameQueries, type Growth } from './growth.js';
import { printRow } from './measure.js';
import { recording, restaged } from './workload.js';

type Feed = (pipeline: Pipeline, batch: RunEvents) => void;

const FEEDS: Record<string, Feed> = {
  /** As `analyze` does, which judges at the log's end. */
  'a log': ({ store }, batch) => store.transaction(() => recordEvents(store, batch)),
  /** As `watch` does, with a stage each second. */
  live: (pipeline, batch) => {
    pipeline.ingestLive([batch]);
  },
};

const repeatedStages: Growth = (events, times) => restaged(events, times).map(({ json }) => json());

/** The recordings have four stages, one query and three queries. */
const CASES: [label: string, growth: Growth, recording: string, times: number, rounds: number][] = [
  ['152 stages, one problem', repeatedStages, 'row-giant-string', 38, 5],
  ['152 stages, 38 problems', branches, 'row-giant-string', 38, 5],
  ['3,000 queries, alike', sameQueries, 'slow-udf', 3000, 1],
  ['3,000 queries, all new', newQueries, 'broadcast-oversized-hint', 1000, 1],
];

function cpuSecondsOf(application: Iterable<string>, feed: Feed): number {
  const folder = mkdtempSync(join(tmpdir(), 'judging-'));
  let now = Date.now();
  const store = Store.open(join(folder, 'history.db'));
  const channel = terminalChannel(() => undefined);
  const pipeline = new Pipeline(store, channel, DEFAULT_CONFIG, [], { ...SYSTEM_CLOCK, now: () => now });
  let microseconds = 0;
  const counted = (work: () => void): void => {
    const before = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(before);
    microseconds += user + system;
  };

  let ending: RunEvents[] = [];
  for (const envelopes of liveBatches(application)) {
    const batches = batchesOf(envelopes, false);
    counted(() => {
      for (const batch of batches) feed(pipeline, batch);
    });
    ending = batches;
    now += 1000;
  }
  counted(() => {
    for (const run of ending) pipeline.review(run);
  });
  store.close();
  rmSync(folder, { recursive: true });
  return microseconds / 1e6;
}

const wanted = new RegExp(process.argv[2] ?? '');
for (const [name, feed] of Object.entries(FEEDS)) {
  printRow(`CPU seconds, ${name}`, 'as named', 'tenfold', 'ratio');
  for (const [label, growth, source, times, rounds] of CASES) {
    if (!wanted.test(`${name} ${label}`)) continue;
    const events = await recording(source);
    const cost = (factor: number): number => cpuSecondsOf(growth(events, times * factor), feed);
    // Compiling the code would make the small application look slow.
    cost(1);
    const pairs = Array.from({ length: rounds }, () => ({ small: cost(1), large: cost(10) }));
    const [small, large] = [median(pairs.map((pair) => pair.small)), median(pairs.map((pair) => pair.large))];
    printRow(label, small, large, large / small);
  }
}
