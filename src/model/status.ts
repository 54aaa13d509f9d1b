/** How a query, a job or a stage attempt ended. */
export type Status = 'succeeded' | 'failed' | 'unfinished';
