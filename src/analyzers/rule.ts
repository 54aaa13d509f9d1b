import { z } from 'zod';
import type { QueryFacts } from '../model/facts.js';
import type { Finding, Remedy } from '../model/finding.js';
import { parseByteSize } from '../base/byte-size.js';
import type { Impact } from './findings/severity.js';

/** What a rule concludes. Severity, cost and fingerprint follow from it in the same way for every rule. */
export interface Diagnosis
  extends
    Pick<Finding, 'cause' | 'stage' | 'summary' | 'place' | 'evidence'>,
    Partial<Pick<Finding, 'histogram'>> {
  /** Tells this problem from the rule's others in the same job. The place does, unless this is given. */
  readonly identity?: readonly string[];
  /** Further stages in which the same root cause shows. */
  readonly alsoIn?: readonly number[];
  readonly impact: Impact;
  readonly remedy: Advice;
}

export type Advice = Pick<Remedy, 'text'> & Partial<Omit<Remedy, 'forms'>>;

export interface CouldNotCheck {
  /** Completes "Could not check the rule: ...". */
  readonly because: string;
}

export type Outcome = Diagnosis | CouldNotCheck;

type Threshold = z.ZodDefault<z.ZodType<number>>;
type ThresholdSchemas = Readonly<Record<string, Threshold>>;

export interface Rule<Shape extends ThresholdSchemas = ThresholdSchemas> {
  readonly name: string;
  /** It reasons from Spark's own operators, so a vendor's leave it blind. */
  readonly needsSparkPlan: boolean;
  /** Rules that name a deeper cause. Where one of them explains a stage, this rule keeps quiet about it. */
  readonly yieldsTo?: readonly string[];
  /** Each has a default and, as its description, the reason for it. */
  readonly thresholds: Shape;
  /** Pure. It is called again whenever more is known of the query, which may still be running. */
  check(query: QueryFacts, thresholds: Thresholds<Shape>): Outcome[];
}

export type Thresholds<Shape extends ThresholdSchemas> = z.output<z.ZodObject<Shape>>;

export const defineRule = <Shape extends ThresholdSchemas>(rule: Rule<Shape>): Rule<Shape> => rule;

export const threshold = (value: number, reason: string): Threshold =>
  z.number().nonnegative().default(value).describe(reason);

/** Also takes a size as Spark's settings spell it, such as `64m`. */
export const sizeThreshold = (bytes: number, reason: string): Threshold =>
  z
    .preprocess(
      (value) => (typeof value === 'string' ? (parseByteSize(value) ?? value) : value),
      z.number('expected a size such as 1048576 or 64m').nonnegative(),
    )
    .default(bytes)
    .describe(reason);
