import { expect, test } from 'vitest';
import { replacingText } from '../support/changes.js';
import { findingsOf } from '../support/corpus.js';

const scansWith = (...changes) => findingsOf('excessive-scan', 'scan-unpruned', { changes });
const partitionFilters = (list: string) =>
  replacingText('"PartitionFilters":"[]"', `"PartitionFilters":"[${list}]"`);

test("it names the filter's column and the partition column, and no literal", async () => {
  const [finding] = await scansWith();
  expect(finding).toMatchObject({
    place: { keys: ['hour'], tables: ['default.sales'] },
    evidence: { partitions: { value: 60 } },
    remedy: { code: expect.stringContaining('FROM default.sales WHERE day BETWEEN') },
  });
  expect(finding.summary + finding.remedy.text + finding.remedy.code).not.toContain('59');
});

test.each(['isnotnull(day#613)', 'dynamicpruningexpression(true)'])('%s prunes nothing', async (filter) => {
  expect(await scansWith(partitionFilters(filter))).toHaveLength(1);
});

test('it is silent where a filter on the partitions leaves many', async () => {
  expect(await scansWith(partitionFilters('isnotnull(day#613), (day#613 > 0)'))).toEqual([]);
});

test('it is silent where the query has no filter of its own', async () => {
  expect(await scansWith(replacingText('AND ((cast(hour#612 as bigint) div 24) = 59)', ''))).toEqual([]);
});
