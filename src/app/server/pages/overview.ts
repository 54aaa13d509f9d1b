import { z } from 'zod';
import { overviewPage } from '../../../report/html/pages/overview.js';
import { readOverview } from '../../../views/overview/overview.js';
import { definePage, PAGE_NUMBER, POSITIVE, SEARCH } from '../page-type.js';

export const overview = definePage({
  path: '/',
  jsonPath: '/api/jobs',
  parameters: z.object({
    days: z.union([z.literal('all'), POSITIVE], 'must be a positive whole number, or "all"').default(7),
    search: SEARCH,
    page: PAGE_NUMBER,
  }),
  read: (store, filter) => readOverview(store, filter, Date.now()),
  draw: overviewPage,
});
