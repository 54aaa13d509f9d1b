import type { QueryFacts, StageFacts } from '../../../model/facts.js';
import { formatBytes, formatCount, formatRatio, listOf, plural } from '../../../base/format.js';
import { FLOWS, type FlowName } from '../../../model/stage-profile.js';
import { groupBy } from '../../../base/statistics.js';
import { MIB } from '../../../base/byte-size.js';
import type { LargestRow } from '../../../spark/events/engine-evidence.js';
import {
  aggregationOf,
  isAdaptive,
  isAggregate,
  isCacheScan,
  isFileScan,
  isShuffle,
  isUnion,
  shuffleOf,
} from '../../../spark/plan/nodes.js';
import type { PlanNode } from '../../../spark/plan/tree.js';
import { giantRowOn, quotedKey } from './engine-evidence.js';
import { failureOf } from '../../query/failure.js';
import { estimated, measured, quoted } from '../../findings/figures.js';
import {
  collectingAggregateOf,
  heavyTaskEvidence,
  heavyTaskOf,
  skewImpact,
  type HeavyTask,
  type HeavyThresholds,
} from './heavy-task.js';
import { placeOf } from '../../findings/place.js';
import { giantRowRemedy } from './giant-row-remedy.js';
import { defineRule, sizeThreshold, threshold, type Diagnosis } from '../../rule.js';
import { FAILURE } from '../../findings/severity.js';
import { operatorsOf, stageWriting } from '../../query/stage-graph.js';

const VERBS: Record<FlowName, string> = {
  input: 'scanned',
  shuffleRead: 'read',
  shuffleWrite: 'shuffled',
  output: 'wrote',
};

/** A few giant rows make a task heavy: its bytes rise and its records do not. */
export const rowSkew = defineRule({
  name: 'row-skew',
  needsSparkPlan: true,
  thresholds: {
    bytesFactor: threshold(3, 'Healthy stages keep their heaviest task within twice the median.'),
    minBytes: sizeThreshold(8 * MIB, 'A one-row file is mostly footer, and looks wide on a few kilobytes.'),
  },
  check(query, thresholds) {
    const sightings = query.stages.flatMap((stage) => giantRowsIn(query, stage, thresholds));
    const byOrigin = groupBy(sightings, originFinder(query, sightings));
    const failure = failureOf(query);
    return [
      ...(failure?.kind === 'giant-row' ? [diedOfGiantRow(query, failure.stage)] : []),
      ...[...byOrigin].map(([origin, trail]) => diagnose(query, origin, trail)),
    ];
  },
});

function giantRowsIn(query: QueryFacts, stage: StageFacts, thresholds: HeavyThresholds): HeavyTask[] {
  return FLOWS.filter((flow) => rowsAreComparable(query, stage, flow))
    .flatMap((flow) => heavyTaskOf(query, stage, flow, thresholds) ?? [])
    .filter((task) => task.kind === 'giant-rows' && !mayBeDictionaries(task, thresholds));
}

/** To skip rows by value, a scan reads dictionaries of up to 1 MiB each, however small the job wants its tasks. */
function mayBeDictionaries({ stage, flowName, flow }: HeavyTask, { minBytes }: HeavyThresholds): boolean {
  const filtersByValue = (scan: PlanNode): boolean =>
    /\b(?!IsNotNull)\w+\(/.test(scan.metadata.PushedFilters ?? '');
  return (
    flowName === 'input' &&
    flow.heaviest.bytes - flow.typical.bytes < minBytes &&
    operatorsOf(stage).some(filtersByValue)
  );
}

function rowsAreComparable(query: QueryFacts, stage: StageFacts, flow: FlowName): boolean {
  const operators = operatorsOf(stage);
  // Each branch of a union has rows of its own width. A shuffle read is compared within its own shuffle.
  if (operators.some(isUnion)) return flow === 'shuffleRead';
  // A cache counts a batch as one record, and outside SQL a record can be anything, such as a whole file.
  return flow !== 'input' || (query.id !== null && !operators.some(isCacheScan));
}

/** Follows a giant row back through the stages that it passed, as they are all one problem. */
function originFinder(
  query: QueryFacts,
  sightings: readonly HeavyTask[],
): (sighting: HeavyTask) => HeavyTask {
  const origins = new Map<StageFacts | undefined, HeavyTask>();
  // Sightings come in the order of their stages, so a writer's origin is known before its reader's.
  for (const sighting of sightings) {
    const writer = sighting.input && stageWriting(query, sighting.input);
    if (!origins.has(sighting.stage)) origins.set(sighting.stage, origins.get(writer) ?? sighting);
  }
  return (sighting) => origins.get(sighting.stage) ?? sighting;
}

function diagnose(query: QueryFacts, origin: HeavyTask, trail: readonly HeavyTask[]): Diagnosis {
  const { stage, flow } = origin;
  const node = carrierOf(origin);
  const later = [...new Set(trail.map((sighting) => sighting.stage.id))].filter((id) => id !== stage.id);
  const giantBytes = flow.heaviest.bytes - flow.heaviest.records * flow.typical.bytesPerRecord;
  const row = giantRowOn(query, trail);
  const column = plainName(row?.column);
  return {
    cause: null,
    stage: stage.id,
    alsoIn: later,
    summary:
      `One task of stage ${stage.id} ${VERBS[origin.flowName]} ${formatBytes(flow.heaviest.bytes)}, ` +
      `${formatRatio(origin.bytesRatio)} the median, in ${plural(flow.heaviest.records, 'record')} against a median of ${formatCount(flow.typical.records)}. ` +
      (row
        ? `The largest row measures ${formatBytes(row.bytes)}${column ? `, with ${formatBytes(row.columnBytes)} in ${column}` : ''}`
        : 'A few giant rows are the likely cause') +
      ', and AQE cannot split a row.' +
      (later.length > 0 ? ` The same rows weigh on stage ${listOf(later)}.` : ''),
    place: placeOf(query, stage, node, keysOf(node)),
    impact: skewImpact(trail),
    evidence: {
      ...heavyTaskEvidence(origin),
      widthRatio: measured('Its bytes a record, to the median', origin.widthRatio, 'ratio'),
      // Spark reports totals for each task, never the size of one row.
      ...(row ? rowEvidence(row) : { giantBytes: estimated('In giant rows', giantBytes, 'bytes') }),
    },
    histogram: flow.histogram,
    remedy: giantRowRemedy(stage, node, column),
  };
}

/** A column without an alias is named by its expression, which can hold a literal. */
function plainName(column: string | null | undefined): string | undefined {
  return column && /^[\p{L}_][\p{L}\d_]*$/u.test(column) ? column : undefined;
}

function rowEvidence({ bytes, column, columnBytes, key }: LargestRow): Diagnosis['evidence'] {
  return {
    largestRowBytes: measured('Largest row, uncompressed', bytes, 'bytes'),
    ...(column !== null && {
      largestColumnBytes: measured('Its largest column', columnBytes, 'bytes'),
      largestColumn: quoted('That column', column),
    }),
    ...(key.length > 0 && { largestRowKey: quotedKey("The row's key", key) }),
  };
}

function diedOfGiantRow(query: QueryFacts, stage: StageFacts | undefined): Diagnosis {
  const node = stage && builderOf(stage);
  return {
    cause: null,
    stage: stage?.id ?? null,
    summary:
      'The query failed because one row grew towards 2 GiB, which is the most that Spark can hold in a row.',
    place: placeOf(query, stage, node, keysOf(node)),
    impact: FAILURE,
    evidence: {},
    remedy: giantRowRemedy(stage, node),
  };
}

/** The plan node through which the giant rows pass. */
function carrierOf({ stage, flowName, input }: HeavyTask): PlanNode | undefined {
  switch (flowName) {
    case 'input':
      return operatorsOf(stage).find(isFileScan);
    case 'shuffleRead':
      return input;
    case 'shuffleWrite':
      return stage.fragment?.output;
    case 'output':
      return builderOf(stage);
  }
}

/** The aggregate that collects the row, or else the stage's last operator. */
function builderOf(stage: StageFacts): PlanNode | undefined {
  return collectingAggregateOf(stage) ?? operatorsOf(stage).find((node) => !isAdaptive(node));
}

function keysOf(node: PlanNode | undefined): readonly string[] {
  if (node && isShuffle(node)) return shuffleOf(node).keys;
  return node && isAggregate(node) ? aggregationOf(node).keys : [];
}
