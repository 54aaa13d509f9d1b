/** Consecutive blocks of one map output. */
export interface Segment {
  readonly path: string;
  readonly offset: number;
  readonly bytes: number;
  /** How many of the blocks are not empty. */
  readonly blocks: number;
}
