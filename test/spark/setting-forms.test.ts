import { expect, test } from 'vitest';
import { formsOf } from '../../src/spark/settings/setting-forms.js';

test('settings are spelt for SQL, spark-submit, spark-defaults.conf and EMR', () => {
  const settings = { 'spark.sql.adaptive.enabled': 'true', 'spark.sql.shuffle.partitions': '8' };
  const forms = formsOf(settings);
  expect({ ...forms, emr: JSON.parse(forms.emr) }).toEqual({
    sql: 'SET spark.sql.adaptive.enabled=true;\nSET spark.sql.shuffle.partitions=8;',
    sparkSubmit:
      'spark-submit \\\n  --conf spark.sql.adaptive.enabled=true \\\n  --conf spark.sql.shuffle.partitions=8',
    sparkDefaults: 'spark.sql.adaptive.enabled true\nspark.sql.shuffle.partitions 8',
    emr: [{ Classification: 'spark-defaults', Properties: settings }],
  });
});
