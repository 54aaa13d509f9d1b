/** Null for a number that is not a valid date. A job's clock can report anything. */
export function isoTime(ms: number | null): string | null {
  return ms === null || Number.isNaN(new Date(ms).getTime()) ? null : new Date(ms).toISOString();
}
