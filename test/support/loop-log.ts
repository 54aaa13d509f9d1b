/** A made-up log of a loop of queries, in which some things go wrong. */
import { EVENT } from '../../src/spark/events/event-names.js';
import * as log from './made-up-log.js';

/** Each query has one stage, in which `tasks` tasks of a second share four cores. A second's gap follows. */
export function loopLog({ queries = 6, tasks = 4, failing = [], text = 'count', ends = true } = {}) {
  const stageMs = 1000 * Math.ceil(tasks / 4);
  const startOf = (id: number) => 1000 + (stageMs + 1000) * id;
  const queryAt = (id: number) => {
    const [from, stage] = [startOf(id), log.stageInfo(id, { tasks })];
    const ended = Array.from({ length: tasks }, (_, Index) =>
      log.taskEnd(id * tasks + Index, from + 100 + 1000 * Math.floor(Index / 4), { Index }),
    );
    return [
      { ...log.queryStart(id, from), description: text },
      log.jobStart(id, from + 100, [stage], { 'spark.sql.execution.id': String(id) }),
      ...log.stageRun(stage, [from + 100, from + 100 + stageMs], ended),
      log.jobEnd(id, from + 100 + stageMs),
      log.queryEnd(id, from + 200 + stageMs, { errorMessage: failing.includes(id) ? 'No such table' : '' }),
    ];
  };
  return [
    ...log.applicationStart('4.1.2'),
    log.executorAdded('1', 500),
    log.executorAdded('2', 500),
    { Event: EVENT.executorRemoved, Timestamp: log.START + 900, 'Executor ID': '2', 'Removed Reason': text },
    ...Array.from({ length: queries }, (_, id) => queryAt(id)).flat(),
    ...(ends ? [log.applicationEnd(startOf(queries))] : []),
  ];
}
