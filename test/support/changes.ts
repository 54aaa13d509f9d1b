/** Ways to turn a recording into the log of a slightly different run. Each takes and returns events. */
import { EVENT } from '../../src/spark/event-names.js';

export const editing = (kind: keyof typeof EVENT, edit) => (events) => {
  for (const event of events) if (event.Event === EVENT[kind]) edit(event);
  return events;
};

export const without = (unwanted) => (events) => events.filter((event) => !unwanted(event));

export const withVersion = (version: string) =>
  editing('logStart', (event) => (event['Spark Version'] = version));

export const withSettings = (settings) =>
  editing('queryStart', (event) => (event.modifiedConfigs = { ...event.modifiedConfigs, ...settings }));

export const withCores = (cores: number) =>
  editing('executorAdded', (event) => (event['Executor Info']['Total Cores'] = cores));

export const editingTasks = (stage: number, edit) =>
  editing(
    'taskEnd',
    (event) => event['Stage ID'] === stage && edit(event['Task Metrics'], event['Task Info'], event),
  );

export const replacingText = (pattern: RegExp | string, replacement: string) => (events) =>
  JSON.parse(JSON.stringify(events).replaceAll(pattern, replacement));

/** The query goes on for this long after its recorded work. */
export const withLongerQueries = (ms: number) => editing('queryEnd', (event) => (event.time += ms));

/** Every size and row count in tasks, stages and the driver's metrics, times a factor. */
export const scaledBy = (factor: number) => (events) => {
  const isQuantity = (name) => /bytes|records|data size|output rows|size of files/i.test(name);
  const quantities = new Set();
  JSON.stringify(events, (_, value) => {
    if (value?.accumulatorId !== undefined && isQuantity(value.name)) quantities.add(value.accumulatorId);
    return value;
  });
  return JSON.parse(JSON.stringify(events), (key, value) => {
    if (typeof value === 'number' && /Bytes|Records/.test(key)) return value * factor;
    if (key === 'accumUpdates') return value.map(([id, n]) => [id, quantities.has(id) ? n * factor : n]);
    if (value?.Metadata === 'sql' && quantities.has(value.ID))
      return { ...value, Update: String(value.Update * factor), Value: String(value.Value * factor) };
    return value;
  });
};
