import { z } from 'zod';
import { jobPage } from '../../../report/html/pages/job.js';
import { readJobPage } from '../../../views/jobs/job.js';
import { readRunHeading } from '../../../views/runs/heading.js';
import { locateRun } from '../../../views/runs/locate.js';
import { definePage, PAGE_NUMBER } from '../page-type.js';

export const job = definePage({
  path: '/job',
  parameters: z
    .object({ name: z.string().optional(), run: z.string().optional(), page: PAGE_NUMBER })
    .refine(({ name, run }) => (name ?? run) !== undefined, { path: ['name'], error: 'is missing' }),
  read: (store, { name, run = '', page }) =>
    readJobPage(store, name ?? readRunHeading(locateRun(store, run)).job, page),
  draw: jobPage,
});
