/** Where a job can run. */
export const ENGINES = ['bundled', 'spark'] as const;
export type EngineName = (typeof ENGINES)[number];
export const ENGINE_NAMES = { bundled: 'the bundled engine', spark: 'Spark' } as const;
