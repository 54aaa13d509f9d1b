import { z } from 'zod';
import { sideBySidePage } from '../../../report/html/pages/side-by-side.js';
import { locateRun } from '../../../views/runs/locate.js';
import { readSideBySide } from '../../../views/side-by-side/side-by-side.js';
import { definePage, PAGE_NUMBER, SEARCH } from '../page-type.js';

const RUN = z.string('is missing').trim().min(1, 'is missing');
/** A form sends a field that was left empty. */
const QUERY = z
  .string()
  .trim()
  .transform((id) => id || undefined)
  .optional();

export const sideBySide = definePage({
  path: '/diff',
  parameters: z.object({
    before: RUN,
    after: RUN,
    search: SEARCH,
    page: PAGE_NUMBER,
    beforeQuery: QUERY,
    afterQuery: QUERY,
  }),
  read: (store, { before, after, ...choice }) =>
    readSideBySide(locateRun(store, before), locateRun(store, after), choice),
  draw: sideBySidePage,
});
