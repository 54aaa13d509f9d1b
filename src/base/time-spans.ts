export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;
export const WEEK_MS = 7 * DAY_MS;

const UNITS: Partial<Record<string, number>> = { m: MINUTE_MS, h: HOUR_MS, d: DAY_MS, w: WEEK_MS };

/** Reads `30m`, `12h`, `7d` or `4w`. */
export function parseSpan(text: string): number | undefined {
  const [, count, unit = ''] = /^([1-9]\d{0,3})([a-z])$/.exec(text) ?? [];
  const ms = UNITS[unit];
  return ms && Number(count) * ms;
}

/** Reads an ISO 8601 date or time, which is in UTC unless it names its zone. */
export function parseTime(text: string): number | undefined {
  const [, day, time = '00:00', zone = 'Z'] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/.exec(text) ?? [];
  const ms = Date.parse(`${day ?? ''}T${time}${zone}`);
  // Date.parse takes 30 February for a day in March.
  return day && !Number.isNaN(ms) && new Date(day).toISOString().startsWith(day) ? ms : undefined;
}

/** "2027-01-12 08:00 UTC". A job's clock can report any number, even one that is not a valid date. */
export function formatTime(ms: number): string {
  const date = new Date(ms);
  return Number.isNaN(date.getTime())
    ? 'an unknown time'
    : `${date.toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

/** "Tuesday 2027-01-12", in UTC. */
export function formatDay(ms: number): string {
  const weekday = WEEKDAYS[new Date(ms).getUTCDay()];
  return weekday ? `${weekday} ${formatTime(ms).slice(0, 10)}` : 'an unknown day';
}
