import { z } from 'zod';
import { failuresPage } from '../../../report/html/pages/failures.js';
import { readFailuresPage } from '../../../views/failures/failures.js';
import { locateRun } from '../../../views/runs/locate.js';
import { definePage, PAGE_NUMBER } from '../page-type.js';

export const failures = definePage({
  path: '/runs/:run/failures',
  parameters: z.object({ run: z.string(), page: PAGE_NUMBER }),
  read: (store, { run, page }) => readFailuresPage(locateRun(store, run), page),
  draw: failuresPage,
});
