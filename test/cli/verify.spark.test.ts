import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jobsOf } from '../jobs/verify/order-cases.js';
import { newCli } from '../support/cli.js';
import { hasPrograms } from '../support/programs.js';

const hasSpark = hasPrograms('spark');
const SETTINGS = ['spark.ui.enabled=false', 'spark.driver.host=127.0.0.1', 'spark.sql.shuffle.partitions=2'];
const ON_SPARK = [
  '--engine',
  'spark',
  '--master',
  'local[2]',
  ...SETTINGS.flatMap((each) => ['--conf', each]),
];

test.runIf(hasSpark)(
  "on Spark, verify holds a rewrite to the catalog's tables, the installation's defaults and hidden sort keys",
  async () => {
    const cli = newCli();
    const [job, fixed] = jobsOf([
      ['SELECT id FROM r ORDER BY hidden', 'SELECT id FROM r ORDER BY -id'],
      ['SELECT id FROM r ORDER BY id', 'SELECT id FROM by_hidden'],
      ['CREATE VIEW v AS SELECT 2 AS n', 'CREATE VIEW v AS SELECT 1 + 1 AS n'],
      [
        'INSERT OVERWRITE kept VALUES (3, 2)',
        'SET spark.sql.sources.partitionOverwriteMode=static; INSERT OVERWRITE kept (n, day) VALUES (3, 2)',
      ],
      ['INSERT OVERWRITE plain VALUES (3, 2)', 'INSERT OVERWRITE plain VALUES (3, 2)'],
    ]);
    const table = (name: string, options = '') =>
      `CREATE TABLE ${name} (n INT, day INT) USING parquet ${options} PARTITIONED BY (day);`;
    const files = {
      'setup.sql': table('plain') + table('kept', "OPTIONS (partitionOverwriteMode 'dynamic')"),
      'job.sql': job,
      'fixed.sql': fixed,
      'spark-defaults.conf': 'spark.sql.sources.partitionOverwriteMode dynamic',
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cli.folder, name), text);
    await cli.json(['run', 'setup.sql', ...ON_SPARK]);

    const args = ['verify', 'job.sql', '--fixed', 'fixed.sql', '--repeats', '1', '--json', ...ON_SPARK];
    const { status, stdout } = await cli.run(args, { SPARK_CONF_DIR: cli.folder });
    const { results, effects } = JSON.parse(stdout);
    expect(status).toBe(1);
    expect(results.map((each) => each.status)).toEqual(Array(5).fill('equal'));
    expect(effects).toMatchObject([
      { name: 'result 1', status: 'equal' },
      { name: 'result 2', differences: [{ aspect: 'order' }] },
      { name: 'v', status: 'equal' },
      { name: 'kept', status: 'equal' },
      { name: 'plain', differences: [{ aspect: 'mode' }] },
    ]);
    expect(readdirSync(join(cli.folder, 'spark-warehouse'), { recursive: true }).sort()).toEqual([
      'kept',
      'plain',
    ]);
  },
  600_000,
);
