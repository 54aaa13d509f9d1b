/** The config file's sections on Kafka and on running as a service. docs/operating.md describes each key. */
import { z } from 'zod';
import { SECURITY_CONFIG } from '../listener/kafka/security.js';
import { GIB, MIB, parseByteSize } from '../spark/byte-size.js';

const size = z.preprocess(
  (value) => (typeof value === 'string' ? (parseByteSize(value) ?? value) : value),
  z.number('must be a size, such as 10g').min(MIB, 'must be 1m or more'),
);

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
      // One long task sends nothing for as long as it runs.
      silentAfterMinutes: z.number().positive().default(120),
    })
    .prefault({}),
  retention: z
    .strictObject({
      taskDays: z.number().positive().default(14),
      // A year and a month, so that a yearly job still finds its last run.
      runDays: z.number().positive().default(400),
      maxSize: size.default(10 * GIB),
    })
    .prefault({}),
};
