/** A run on other numbers of cores. views/schemas/simulation.ts describes each field. */

export interface SizedRun {
  readonly cores: number;
  readonly wallMs: number;
  readonly heldCoreMs: number;
}

export interface Simulation {
  readonly measured: SizedRun;
  /** The replay without any change. */
  readonly replayed: SizedRun;
  /** If this is given, there are no predictions. */
  readonly cannotModel: string | null;
  readonly runs: readonly SizedRun[];
  readonly enough: SizedRun | null;
  readonly notes: readonly string[];
}

/** A size is enough if it is no more than this share slower than any larger one. */
export const NEARLY_FASTEST = 0.05;
