import { z } from 'zod';
import { parseTime } from '../../../base/time-spans.js';
import { overviewPage } from '../../../report/html/pages/overview.js';
import { DEFAULT_CHOICES, OVERVIEW_LISTS, OVERVIEW_SORTS } from '../../../views/overview/choices.js';
import { readOverview } from '../../../views/overview/overview.js';
import { definePage, oneOf, PAGE_NUMBER, POSITIVE, SEARCH } from '../page-type.js';

/** A form sends an empty date field as an empty parameter. */
const TIME = z
  .string()
  .refine(
    (text) => text === '' || parseTime(text) !== undefined,
    'must be a date such as 2027-01-12, or a time such as 2027-01-12T08:00',
  )
  .transform(parseTime)
  .optional();

export const overview = definePage({
  path: '/',
  jsonPath: '/api/jobs',
  parameters: z
    .object({
      days: z
        .union([z.literal('all'), POSITIVE], 'must be a positive whole number, or "all"')
        .default(DEFAULT_CHOICES.days),
      since: TIME,
      until: TIME,
      search: SEARCH,
      owner: z.string().optional(),
      rule: z.string().min(1, "must be a rule's name").optional(),
      list: oneOf(OVERVIEW_LISTS).optional(),
      sort: oneOf(OVERVIEW_SORTS).optional(),
      page: PAGE_NUMBER,
    })
    .refine(({ since = -Infinity, until = Infinity }) => !(since >= until), {
      path: ['until'],
      error: 'must be later than since',
    }),
  read: (store, filter) => readOverview(store, filter, Date.now()),
  draw: overviewPage,
});
