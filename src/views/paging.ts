export const JOBS_PER_PAGE = 50;
export const RUNS_PER_PAGE = 60;

/** The first items of a list, with the count of all, so that a reader can tell what is left out. */
export interface ShortList<Item> {
  readonly count: number;
  readonly shown: readonly Item[];
}

export function shortList<Item>(items: readonly Item[], limit: number): ShortList<Item> {
  return { count: items.length, shown: items.slice(0, limit) };
}
