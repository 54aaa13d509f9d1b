/** The config file's say in the rules: thresholds for all jobs, and for jobs that match a pattern. */
import { z } from 'zod';
import { matchesPattern } from '../base/name-pattern.js';
import type { AnyRule } from './rule.js';
import { RULES } from './rules/index.js';

/** Holds only what the file sets, so that a job's entry does not reset the rest to the defaults. */
function overridesOf(rule: AnyRule): z.ZodType<Record<string, unknown>> {
  const thresholds = Object.entries(rule.thresholds).map(
    ([name, schema]) => [name, schema.unwrap().optional()] as const,
  );
  return z.strictObject({ enabled: z.boolean().optional(), ...Object.fromEntries(thresholds) });
}

const rules = z.strictObject(
  Object.fromEntries(RULES.map((rule) => [rule.name, overridesOf(rule).optional()])),
);

export const RULE_CONFIG = {
  rules: rules.default({}),
  jobs: z.array(z.strictObject({ match: z.string().min(1), rules })).default([]),
};
export type RuleConfig = z.output<z.ZodObject<typeof RULE_CONFIG>>;

export type ConfiguredRule = readonly [AnyRule, Readonly<Record<string, number>>];

/** The rules that are on for a job, each with its thresholds. Of the entries that match, the last wins. */
export function rulesFor(
  job: string,
  config: RuleConfig,
  rules: readonly AnyRule[] = RULES,
): ConfiguredRule[] {
  const layers = [
    config.rules,
    ...config.jobs.filter(({ match }) => matchesPattern(match, job)).map((entry) => entry.rules),
  ];
  return rules.flatMap((rule) => {
    const defaults = Object.entries(rule.thresholds).map(([name, schema]): [string, unknown] => [
      name,
      schema.def.defaultValue,
    ]);
    const { enabled = true, ...thresholds } = Object.fromEntries([
      ...defaults,
      ...layers.flatMap((layer) => Object.entries(layer[rule.name] ?? {})),
    ]);
    return enabled ? [[rule, thresholds as Record<string, number>] as const] : [];
  });
}
