/** A run, and each of its lists and their items. */
import { z } from 'zod';
import { STATUSES } from '../../../model/facts/status.js';
import { executorPage } from '../../../report/html/pages/executor.js';
import { problemPage } from '../../../report/html/pages/problem.js';
import { queryPage } from '../../../report/html/pages/query.js';
import {
  executorListPage,
  problemListPage,
  queryListPage,
  stageListPage,
} from '../../../report/html/pages/run-lists.js';
import { runPage } from '../../../report/html/pages/run.js';
import { stagePage } from '../../../report/html/pages/stage.js';
import { readExecutorList } from '../../../views/lists/executors.js';
import { readProblemList, readProblemPage } from '../../../views/lists/problems.js';
import { readQueryList } from '../../../views/lists/queries.js';
import { readStageList } from '../../../views/lists/stages.js';
import { readExecutorPage } from '../../../views/parts/executor-page.js';
import { readStagePage } from '../../../views/parts/stage-page.js';
import { readQueryPage } from '../../../views/query-page/query-page.js';
import { readRunPage } from '../../../views/run-page/run-page.js';
import { locateRun } from '../../../views/runs/locate.js';
import { EXECUTOR_SORTS, QUERY_SORTS, STAGE_SORTS } from '../../../views/schemas/pages/run-lists.js';
import { definePage, oneOf, PAGE_NUMBER, SEARCH } from '../page-type.js';

const OF_RUN = z.object({ run: z.string() });
const LIST = OF_RUN.extend({ search: SEARCH, page: PAGE_NUMBER });
const ITEM = OF_RUN.extend({ id: z.string() });
const TEXT = z.string().optional();
const STAGE_ID = z
  .string()
  .regex(/^\d{1,15}$/, 'must be a whole number')
  .transform(Number);

export const run = definePage({
  path: '/runs/:run',
  parameters: OF_RUN.extend({ query: TEXT }),
  // Each query has a page of its own, so this one charts only the first.
  read: (store, { run, query }, format) =>
    readRunPage(locateRun(store, run), { query, most: format === 'html' ? 1 : undefined }),
  draw: (view, links, { query }) => runPage(view, links, query),
});

export const queries = definePage({
  path: '/runs/:run/queries',
  parameters: LIST.extend({
    sort: oneOf(QUERY_SORTS).default('cost'),
    finding: TEXT,
    inside: TEXT,
    status: oneOf(STATUSES).optional(),
  }),
  read: (store, { run, ...filter }) => readQueryList(locateRun(store, run), filter),
  draw: queryListPage,
});

export const query = definePage({
  path: '/runs/:run/queries/:id',
  parameters: ITEM,
  read: (store, { run, id }) => readQueryPage(locateRun(store, run), id),
  draw: queryPage,
});

export const stages = definePage({
  path: '/runs/:run/stages',
  parameters: LIST.extend({ sort: oneOf(STAGE_SORTS).default('cost'), query: TEXT, executor: TEXT }),
  read: (store, { run, ...filter }) => readStageList(locateRun(store, run), filter),
  draw: stageListPage,
});

export const stage = definePage({
  path: '/runs/:run/stages/:id',
  parameters: OF_RUN.extend({ id: STAGE_ID }),
  read: (store, { run, id }) => readStagePage(locateRun(store, run), id),
  draw: stagePage,
});

export const executors = definePage({
  path: '/runs/:run/executors',
  parameters: LIST.extend({ sort: oneOf(EXECUTOR_SORTS).default('cost'), stage: STAGE_ID.optional() }),
  read: (store, { run, ...filter }) => readExecutorList(locateRun(store, run), filter),
  draw: executorListPage,
});

export const executor = definePage({
  path: '/runs/:run/executors/:id',
  parameters: ITEM,
  read: (store, { run, id }) => readExecutorPage(locateRun(store, run), id),
  draw: executorPage,
});

export const problems = definePage({
  path: '/runs/:run/findings',
  parameters: LIST.extend({ kind: TEXT }),
  read: (store, { run, ...filter }) => readProblemList(locateRun(store, run), filter),
  draw: problemListPage,
});

export const problem = definePage({
  path: '/runs/:run/findings/:id',
  parameters: ITEM,
  read: (store, { run, id }) => readProblemPage(locateRun(store, run), id),
  draw: problemPage,
});
