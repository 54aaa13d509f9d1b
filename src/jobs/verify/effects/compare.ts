/** Pairs the effects of the original job with those of the changed job, and lists their differences. */
import { groupBy } from '../../../base/statistics.js';
import { isAllowedSetting } from '../../../listener/redaction/allowed-settings.js';
import { scrubText } from '../../../listener/redaction/scrub-text.js';
import { titleOf, type Difference, type EffectComparison } from '../../../model/verification.js';
import { MASK, SECRET_NAME } from '../../../spark/secrets/names.js';
import type { Properties } from '../../../spark/settings/settings.js';
import { quoteValue } from '../../../spark/sql/quoting.js';
import { isWithin } from '../sql/paths.js';
import type { Effect, Write, WriteMode } from './effect.js';

/** One of the sides may be absent. */
export interface Pair<T> {
  readonly before?: T;
  readonly after?: T;
}

type Holder = Readonly<{ effect: Effect }>;

const MODES: Readonly<Record<WriteMode, string>> = {
  create: 'create',
  createIfAbsent: 'create if absent',
  replace: 'create or replace',
  append: 'append',
  overwrite: 'overwrite (removes all old rows)',
  overwritePartitions: 'dynamic overwrite (removes only the partitions that get rows)',
};

/**
 * Effects on one destination are paired in order. Leftover writes are paired too, as writes whose destination changed.
 */
export function pairEffects<T extends Holder>(before: readonly T[], after: readonly T[]): Pair<T>[] {
  const keyOf = ({ effect }: T): string =>
    `${effect.kind} ${effect.destination.kind} ${effect.destination.name}`;
  const waiting = groupBy(after, keyOf);
  const partners = before.map((each) => waiting.get(keyOf(each))?.shift());
  const taken = new Set(partners);
  const extra = after.filter((each) => !taken.has(each));
  const moved = ({ effect }: T): T | undefined => {
    const at = extra.findIndex((each) => each.effect.kind === 'write' && effect.kind === 'write');
    return at < 0 ? undefined : extra.splice(at, 1)[0];
  };
  const pairs = before.map((each, i) => ({ before: each, after: partners[i] ?? moved(each) }));
  return [...pairs, ...extra.map((each) => ({ after: each }))];
}

/** One comparison for each pair. `step` orders the effects of one job. */
export function compareEffects(pairs: readonly Pair<Holder & { step: number }>[]): EffectComparison[] {
  return pairs.flatMap(({ before, after }, i): EffectComparison[] | EffectComparison => {
    const effect = (before ?? after)?.effect;
    if (!effect) return [];
    const subject = { kind: effect.kind, name: scrubText(effect.destination.name) };
    if (!before || !after) return { ...subject, status: before ? 'missing' : 'extra', differences: [] };
    const overtaken = pairs
      .slice(0, i)
      .find(
        (earlier) =>
          (earlier.after?.step ?? -1) > after.step &&
          earlier.before &&
          overlap(earlier.before.effect, effect),
      );
    const differences = differencesOf(aspectsOf(before.effect), aspectsOf(after.effect));
    if (overtaken?.before) {
      const { kind, destination } = overtaken.before.effect;
      const other = titleOf({ kind, name: scrubText(destination.name) });
      differences.push({ aspect: 'place in the job', before: `after ${other}`, after: 'before it' });
    }
    return { ...subject, status: differences.length > 0 ? 'different' : 'equal', differences };
  });
}

/** Whether two effects touch the same table or files, so that their order matters. */
function overlap(a: Effect, b: Effect): boolean {
  const placesOf = (effect: Effect): string[] => [
    effect.destination.name,
    ...(effect.kind === 'write' && effect.location !== undefined ? [effect.location] : []),
  ];
  return placesOf(a).some((one) => placesOf(b).some((other) => isWithin(one, other) || isWithin(other, one)));
}

/** Describes in words each aspect that can differ. An empty string counts as absent. */
function aspectsOf(effect: Effect): Properties {
  const destination = `the ${effect.destination.kind} ${effect.destination.name}`;
  if (effect.kind === 'drop') return { destination, mode: effect.purges ? 'purge' : 'drop' };
  const common = {
    destination,
    mode: MODES[effect.mode],
    'column list': listed(effect.columns),
    ...each('property', effect.properties),
    'other clause': effect.otherClauses,
  };
  return effect.kind === 'view' ? common : { ...common, ...aspectsOfWrite(effect) };
}

function aspectsOfWrite(write: Write): Properties {
  const { location = '', format = '', partitionBy, partitionValues, buckets, options, settings } = write;
  const fixed = Object.entries(partitionValues).map((pair) => pair.join(' = '));
  const sorting = buckets?.sortedBy.length ? `, sorted by ${listed(buckets.sortedBy)}` : '';
  return {
    ...(write.mode === 'overwrite' &&
      fixed.length > 0 && { mode: 'overwrite (removes all old rows of its partition)' }),
    location,
    format,
    partitioning: listed(partitionBy),
    partition: listed(fixed.sort()),
    bucketing: buckets ? `${buckets.count} buckets by ${listed(buckets.by)}${sorting}` : '',
    ...each('option', options),
    ...each('setting', settings),
  };
}

const listed = (items: readonly string[]): string => (items.length > 0 ? `(${items.join(', ')})` : '');

const each = (label: string, values: Properties): Properties =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [`${label} ${key}`, quoteValue(value)]));

function differencesOf(before: Properties, after: Properties): Difference[] {
  return Object.keys({ ...before, ...after })
    .filter((aspect) => (before[aspect] ?? '') !== (after[aspect] ?? ''))
    .map((aspect) => ({
      aspect,
      before: shown(aspect, before[aspect]),
      after: shown(aspect, after[aspect]),
    }));
}

function shown(aspect: string, value = ''): string | null {
  if (value === '') return null;
  // A setting outside `spark.sql` may hold a secret under any name, so only those on the allow-list are shown.
  const key = /^setting (?!spark\.sql\.(?!catalog\.))(.*)/.exec(aspect)?.[1];
  return SECRET_NAME.test(aspect) || (key !== undefined && !isAllowedSetting(key)) ? MASK : scrubText(value);
}

/** A sentence for each difference between the two jobs in this effect. */
export function describeDifferences(effect: EffectComparison): string[] {
  const title = titleOf(effect);
  if (effect.status === 'missing') return [`The changed job leaves out ${title}.`];
  if (effect.status === 'extra') return [`The changed job adds ${title}.`];
  return effect.differences.map(({ aspect, before, after }) => {
    const absent = /^(option|setting) /.test(aspect) ? 'the default' : 'none';
    return `In ${title}, the ${aspect} changes from ${before ?? absent} to ${after ?? absent}.`;
  });
}
