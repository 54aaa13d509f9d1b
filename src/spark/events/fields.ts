/** The kinds of field that Spark's events are made of. */
import { z } from 'zod';

export const id = z.int();
/** Milliseconds since 1970, within the range of `Date`. */
export const time = z.int().min(-8.64e15).max(8.64e15);
/** Rounded and bounded, so that whatever a foreign producer sends fits an integer column, also when added up. */
export const count = z
  .number()
  .min(Number.MIN_SAFE_INTEGER)
  .max(Number.MAX_SAFE_INTEGER)
  .overwrite(Math.round);
/** A count that the event may lack. It is then undefined, and not 0. */
export const metric = count.optional();
export const text = z.string().nullish();

/** For a detail that is not worth losing the event for. One that is malformed reads as absent. */
export function detail<Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> {
  return schema.optional().catch(undefined);
}
