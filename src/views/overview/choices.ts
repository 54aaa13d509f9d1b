/** What a reader can ask of the overview. */
export const OVERVIEW_LISTS = ['jobs', 'owners', 'rules', 'failures'] as const;
export type OverviewList = (typeof OVERVIEW_LISTS)[number];

export const OVERVIEW_SORTS = [
  'wasted',
  'wasted-core',
  'wasted-wall',
  'held',
  'saved',
  'runs',
  'failed',
  'name',
] as const;
export type OverviewSort = (typeof OVERVIEW_SORTS)[number];

export const DEFAULT_CHOICES = { days: 7, list: 'jobs', sort: 'wasted' } as const;

/** The fields of `Overview` with the same names say what each means. */
export interface OverviewFilter {
  /** Ignored if `since` or `until` is given. */
  readonly days: number | 'all';
  readonly since?: number;
  readonly until?: number;
  readonly search: string;
  readonly owner?: string;
  readonly rule?: string;
  readonly list?: OverviewList;
  readonly sort?: OverviewSort;
  readonly page: number;
}
