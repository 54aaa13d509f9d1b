import { z } from 'zod';
import { runPage } from '../../../report/html/pages/run.js';
import { readRunPage } from '../../../views/run-page/run-page.js';
import { locateRun } from '../../../views/runs/locate.js';
import { definePage } from '../page-type.js';

export const run = definePage({
  path: '/runs/:run',
  parameters: z.object({ run: z.string(), query: z.string().optional() }),
  read: (store, { run, query }) => readRunPage(locateRun(store, run), query),
  draw: (view, links, { query }) => runPage(view, links, query),
});
