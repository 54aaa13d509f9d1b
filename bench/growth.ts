/** One recording, grown into a large application in which every part has the recording's problem. */
import type { Envelope } from '../src/listener/envelope.js';
import { RunStamper } from '../src/listener/run-stamper.js';
import { EVENT, type ListenerEvent } from '../src/spark/events/event-names.js';
import type { PlanInfo } from '../src/spark/plan/info.js';
import { lettersOf, QUERY_ID, shifted, WORK_ID } from './workload.js';

/** Gives the events, as JSON, of an application with `times` as much of something. */
export type Growth = (events: readonly Envelope[], times: number) => Iterable<string>;

const ACCUMULATOR_ID = /("(?:accumulatorId|ID)":|(?<="accumUpdates":\[(?:\[\d+,-?\d+\],)*)\[)(\d+)/g;
const TIME = /("(?:time|Timestamp|(?:Submission|Completion|Launch|Finish) Time)":)(\d+)/g;
const ROUND_MS = 60_000;

const isWork = ({ name }: Envelope): boolean =>
  /^SparkListener(Job|Stage|Task)/.test(name) || name === EVENT.driverMetrics;
const hasPlan = ({ name }: Envelope): boolean => name === EVENT.queryStart || name === EVENT.planUpdate;
const textsOf = (events: readonly Envelope[]): string[] => events.map(({ json }) => json());

function operator(simpleString: string, children: PlanInfo[]): PlanInfo {
  return { nodeName: simpleString.replace(/ .*/, ''), simpleString, metrics: [], children };
}

/** Different columns give a finding a different fingerprint. */
const withOwnColumns = (json: string, round: number): string =>
  json.replace(/#\d+/g, (id) => `_${lettersOf(round)}${id}`);

/** The last query becomes a union of copies of itself, each with stages and columns of its own. */
export const branches: Growth = function* (events, times) {
  const copies = Array.from({ length: times }, (_, round) => round);
  const copyOf = (json: string, round: number): string =>
    withOwnColumns(shifted(json, round, [WORK_ID, ACCUMULATOR_ID]), round);
  function unionOf({ json }: Envelope): string {
    const event = JSON.parse(json()) as { sparkPlanInfo: PlanInfo };
    const branch = JSON.stringify(operator('Exchange SinglePartition', [event.sparkPlanInfo]));
    const children = copies.map((round) => JSON.parse(copyOf(branch, round)) as PlanInfo);
    return JSON.stringify({ ...event, sparkPlanInfo: operator('Union', children) });
  }

  const start = events.findLastIndex(({ name }) => name === EVENT.queryStart);
  const end = events.findLastIndex(({ name }) => name === EVENT.queryEnd);
  const query = events.slice(start, end);
  const work = textsOf(query.filter(isWork));
  yield* textsOf(events.slice(0, start));
  for (const plan of query.filter(hasPlan)) yield unionOf(plan);
  for (const round of copies) for (const json of work) yield copyOf(json, round);
  yield* textsOf(events.slice(end));
};

/** The queries run again every minute, each time beside an executor that comes and goes. */
function rounds(adapt: (json: string, round: number) => string): Growth {
  return function* (events, times) {
    const start = events.findIndex(({ name }) => name === EVENT.queryStart);
    const end = events.findLastIndex(({ name }) => name === EVENT.queryEnd) + 1;
    const work = textsOf(events.slice(start, end));
    const { time } = JSON.parse(work[0] ?? '') as { time: number };
    const later = (json: string, round: number): string =>
      json.replace(TIME, (_, field: string, ms: string) => `${field}${Number(ms) + round * ROUND_MS}`);

    yield* textsOf(events.slice(0, start));
    for (let round = 0; round < times; round++) {
      const executor = { 'Executor ID': `${round}`, 'Executor Info': { 'Total Cores': 1 } };
      const added = JSON.stringify({ Event: EVENT.executorAdded, Timestamp: time, ...executor });
      const removed = JSON.stringify({ Event: EVENT.executorRemoved, Timestamp: time + 1, ...executor });
      for (const json of [added, removed, ...work])
        yield adapt(later(shifted(json, round, [WORK_ID, QUERY_ID]), round), round);
    }
    for (const json of textsOf(events.slice(end))) yield later(json, times);
  };
}

/** As a streaming job: one problem, in every query. */
export const sameQueries = rounds((json) => json);

/** As a shared notebook cluster: a new problem in every query. */
export const newQueries = rounds(withOwnColumns);

/** Cuts an application into the batches that a service which keeps up would get: one for each stage's end. */
export function* liveBatches(application: Iterable<string>): Generator<Envelope[], void> {
  const stamper = new RunStamper('grown');
  let batch: Envelope[] = [];
  for (const json of application) {
    const event = JSON.parse(json) as ListenerEvent;
    batch.push(...stamper.push(event, json));
    if (event.Event !== EVENT.stageCompleted) continue;
    yield batch;
    batch = [];
  }
  yield batch;
}
