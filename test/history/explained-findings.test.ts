import { expect, test } from 'vitest';
import { storeVerdict } from '../../src/history/runs/findings.js';
import { analyzeEvents, eventsOf, newPipeline } from '../support/corpus.js';

/** One giant row makes its partition large too, which is a symptom. */
const GIANT_ROW = await eventsOf('row-collect-list');

test('a finding that another explains is stored once, with the fingerprint of its cause', () => {
  const pipeline = newPipeline();
  analyzeEvents(GIANT_ROW, pipeline);
  const [cause] = analyzeEvents(GIANT_ROW, pipeline).findings;
  expect(pipeline.store.all('SELECT rule, stage_id, explained_by FROM explained_findings')).toEqual([
    { rule: 'partition-skew', stage_id: cause.stage, explained_by: cause.fingerprint },
  ]);
});

test('a finding that another explains is not reported, counted, published or alerted on', () => {
  const pipeline = newPipeline();
  const { findings } = analyzeEvents(GIANT_ROW, pipeline);
  expect(findings.map(({ rule }) => rule)).toEqual(['row-skew']);
  for (const rows of ['findings', 'sw_problems', 'sw_unpublished_findings', 'alert_decisions'])
    expect(pipeline.store.all(`SELECT fingerprint FROM ${rows}`), rows).toEqual([
      { fingerprint: findings[0].fingerprint },
    ]);
});

test("a later verdict on the query replaces the query's explained findings", () => {
  const pipeline = newPipeline();
  const { store } = pipeline;
  const { findings } = analyzeEvents(GIANT_ROW, pipeline);
  const verdict = { findings, explained: [], unchecked: [] };
  storeVerdict({ store, run: 1 }, findings[0].query + 1, verdict);
  expect(store.all('SELECT * FROM explained_findings')).toHaveLength(1);
  storeVerdict({ store, run: 1 }, findings[0].query, verdict);
  expect(store.all('SELECT * FROM explained_findings')).toEqual([]);
});
