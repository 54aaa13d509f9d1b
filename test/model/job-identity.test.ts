import { expect, test } from 'vitest';
import { jobOf, ownerOf } from '../../src/model/job-identity.js';
import { editing, replacingText } from '../support/changes.js';
import { analyzeEvents, eventsOf, newPipeline } from '../support/corpus.js';

const application = (name: string, properties = {}, user = 'root', id = 'app-1') => ({
  id,
  name,
  user,
  properties,
});

test("the setting names a job first, then the platform's job id, then the notebook", () => {
  const notebook = { 'spark.databricks.notebook.path': '/Users/ada@example.com/billing' };
  const platform = { ...notebook, 'spark.databricks.job.id': '1041940726383495' };
  const own = { ...platform, 'spark.shufflewatch.job': 'billing' };
  expect(
    [own, platform, notebook].map((properties) => jobOf(application('Databricks Shell', properties))),
  ).toEqual(['billing', 'databricks-job-1041940726383495', '/Users/ada@example.com/billing']);
});

test.each(['root', 'hadoop', 'ubuntu', '185'])(
  'applications with a stock name that run as %s are not one job',
  (user) => {
    const [a, b] = ['app-1', 'app-2'].map((id) => jobOf(application('Databricks Shell', {}, user, id)));
    expect(a).not.toBe(b);
  },
);

test("one person's shells are one job", () => {
  expect(jobOf(application('PySparkShell', {}, 'ada'))).toBe('PySparkShell (ada)');
});

test.each([
  [{ 'spark.shufflewatch.owner': 'payments' }, 'ada', 'payments'],
  [{ 'spark.databricks.notebook.path': '/Users/ada@example.com/billing' }, 'root', 'ada@example.com'],
  [{}, 'ada', 'ada'],
  [{}, 'hadoop', null],
])('with the settings %j and the user %s, the owner is %s', (properties, user, owner) => {
  expect(ownerOf(application('etl', properties, user))).toBe(owner);
});

test('a job id that only Spark jobs carry names the run, whether it comes early, late or twice', async () => {
  const named = replacingText('lab-aqe-off', 'Databricks Shell')(await eventsOf('lab-aqe-off'));
  const events = editing(
    'jobStart',
    (event) => (event.Properties['spark.databricks.job.id'] = '77'),
  )(structuredClone(named));
  const whole = analyzeEvents(events);
  expect(whole).toMatchObject({ job: 'databricks-job-77', findings: { length: 1 } });

  const pipeline = newPipeline();
  analyzeEvents(named, pipeline);
  analyzeEvents(events, pipeline);
  expect(analyzeEvents(named, pipeline)).toEqual(whole);
});
