import type { Properties } from '../spark/settings.js';

const VOLATILE = [
  /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/gi,
  /(?<!\d)(19|20)\d\d[-_/.]?(0[1-9]|1[0-2])[-_/.]?[0-3]\d([T _-]?\d\d([:_-]?\d\d){0,2}(\.\d+)?(Z|[+-]\d\d:?\d\d)?)?(?!\d)/g,
  /(?<![a-z\d])(?=[a-f]*\d)[0-9a-f]{12,}(?![a-z\d])/gi,
  /\d{6,}/g,
];

/** Removes dates, timestamps, UUIDs and long numbers, which change from run to run. */
export function withoutRunMarks(name: string): string {
  const stable = VOLATILE.reduce((text, pattern) => text.replace(pattern, '\0'), name);
  return stable === name
    ? name
    : stable
        .split('\0')
        .map((part) => part.replace(/^[\s_.:=/-]+|(?<![\s_.:=/-])[\s_.:=/-]+$/g, ''))
        .filter(Boolean)
        .join('-');
}

/** The identity that lasts across runs: the job's own word, else the platform's, else its name. */
export function jobOf(name: string, properties: Properties): string {
  return properties['spark.shufflewatch.job'] || withoutRunMarks(name) || name;
}
