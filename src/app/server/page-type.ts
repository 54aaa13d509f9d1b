/** A page is a view with an address. The same view answers as JSON under `/api`. */
import { z } from 'zod';
import { UserError } from '../../base/user-error.js';
import type { Store } from '../../history/store.js';
import type { Links } from '../../report/html/links.js';

export type Format = 'html' | 'json';

export type PageAnswer =
  { readonly status: 200; readonly body: string } | { readonly status: 400 | 404; readonly message: string };

export interface Page {
  readonly path: string;
  readonly jsonPath: string;
  answer(store: Store, parameters: unknown, format: Format, links: Links): PageAnswer;
}

interface PageDefinition<Parameters, View> {
  /** In Hono's spelling, such as `/runs/:run`. */
  readonly path: string;
  readonly jsonPath?: string;
  /** Those of the path and of the query string together. */
  readonly parameters: z.ZodType<Parameters>;
  /** @throws UserError if the history has no such thing. */
  readonly read: (store: Store, parameters: Parameters, format: Format) => View;
  readonly draw: (view: View, links: Links, parameters: Parameters) => string;
}

export const POSITIVE = z
  .string()
  .regex(/^[1-9]\d{0,5}$/, 'must be a positive whole number')
  .transform(Number);
export const PAGE_NUMBER = POSITIVE.default(1);
export const SEARCH = z.string().trim().default('');

export const oneOf = <const Choice extends string>(choices: readonly Choice[]): z.ZodType<Choice, Choice> =>
  z.enum(choices, `must be one of ${choices.join(', ')}`);

export function definePage<Parameters, View>(page: PageDefinition<Parameters, View>): Page {
  return {
    path: page.path,
    jsonPath: page.jsonPath ?? `/api${page.path}`,
    answer(store, given, format, links) {
      const parsed = page.parameters.safeParse(given);
      if (!parsed.success) {
        const faults = parsed.error.issues.map(({ path, message }) => `${path.join()} ${message}.`);
        return { status: 400, message: faults.join(' ') };
      }
      try {
        const view = page.read(store, parsed.data, format);
        return {
          status: 200,
          body: format === 'json' ? JSON.stringify(view) : page.draw(view, links, parsed.data),
        };
      } catch (error) {
        if (error instanceof UserError) return { status: 404, message: error.message };
        throw error;
      }
    },
  };
}
