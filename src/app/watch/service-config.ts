/** The config file's sections on Kafka and on running as a service. docs/operating.md describes each key. */
import { z } from 'zod';
import { MIB, parseByteSize } from '../../base/byte-size.js';
import { SECURITY_CONFIG } from '../../listener/kafka/security.js';

const WORDS = z.enum(['unlimited', 'default']);

const days = z
  .union([z.number().positive(), WORDS], 'must be a number of days, "unlimited" or "default"')
  .optional();

const size = z
  .preprocess(
    (value) => (typeof value === 'string' ? (parseByteSize(value) ?? value) : value),
    z.union(
      [z.number().min(MIB, 'must be 1m or more'), WORDS],
      'must be a size such as 10g, "unlimited" or "default"',
    ),
  )
  .optional();

export const KAFKA_CONFIG = z.strictObject({
  ...SECURITY_CONFIG,
  publishFindings: z.boolean().default(true),
  unsentDir: z.string().min(1).default('shufflewatch-unsent'),
});

export const SERVICE_CONFIG = {
  kafka: KAFKA_CONFIG.prefault({}),
  service: z
    .strictObject({
      port: z.int().min(0).max(65_535).optional(),
      host: z.string().min(1).default('127.0.0.1'),
      logFormat: z.enum(['auto', 'json', 'text']).default('auto'),
      // The default is long, since an application sends no event while its only task runs.
      silentAfterMinutes: z.number().positive().default(120),
    })
    .prefault({}),
  // These keys have no defaults here: for a key that is left out, the value stored in the history applies.
  retention: z.strictObject({ taskDays: days, runDays: days, maxSize: size }).prefault({}),
};
