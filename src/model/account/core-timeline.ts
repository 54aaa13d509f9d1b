/**
 * A run's ledger on a time axis. Its size does not grow with the run. Times count from the run's start, and
 * views/schemas/core-timeline.ts describes each field.
 */
import type { Status } from '../facts/status.js';

export interface Interval {
  readonly startMs: number;
  readonly ms: number;
}

export const endOf = ({ startMs, ms }: Interval): number => startMs + ms;

export interface CoreAreas {
  readonly stepMs: number;
  readonly heldCoreMs: readonly number[];
  readonly busyCoreMs: readonly number[];
}

export interface TimedQuery extends Interval {
  readonly id: string;
  readonly label: string;
  readonly status: Status;
  readonly hasFindings: boolean;
}

export interface MergedQueries extends Interval {
  readonly count: number;
  readonly failed: number;
  readonly withFindings: number;
}

export interface QueryLanes {
  readonly lanes: readonly (readonly TimedQuery[])[];
  readonly others: readonly MergedQueries[];
}

export interface DriverGap extends Interval {
  readonly nextQuery: string | null;
}

export interface DriverGaps {
  readonly count: number;
  readonly ms: number;
  readonly longest: readonly DriverGap[];
}

export interface ExecutorLoss {
  readonly atMs: number;
  readonly count: number;
  readonly executor: string;
  readonly reason: string | null;
}

export interface CoreTimeline {
  readonly ms: number;
  readonly startupMs: number;
  readonly peakCores: number;
  readonly estimated: boolean;
  readonly isPartial: boolean;
  readonly areas: CoreAreas;
  readonly queries: QueryLanes;
  readonly gaps: DriverGaps;
  readonly losses: readonly ExecutorLoss[];
}

/** What users call a Spark job outside SQL, where they would name a query by its id. */
export const nameOfPlainJob = (jobId: number): string => `job-${jobId}`;

/** Undefined for the id of a query in SQL. */
export const plainJobOfName = (name: string): number | undefined =>
  name.startsWith('job-') ? Number(name.slice('job-'.length)) : undefined;
