import { describe, expect, it } from 'vitest';
import { redact } from '../../src/listener/redaction/redact.js';
import { MASK, scrubText } from '../../src/listener/redaction/scrub-text.js';
import { EVENT } from '../../src/spark/event-names.js';
import { LINES } from './samples.js';

describe('redact', () => {
  const allowed = { 'spark.sql.adaptive.enabled': 'true', 'spark.shufflewatch.job': 'nightly' };
  const settings = { ...allowed, 'my.harmless.name': 'hunter2', 'spark.shufflewatch.kafka.jaas': 'hunter2' };

  it.each([
    [EVENT.environmentUpdate, 'Spark Properties'],
    [EVENT.environmentUpdate, 'Hadoop Properties'],
    [EVENT.environmentUpdate, 'System Properties'],
    [EVENT.environmentUpdate, 'Classpath Entries'],
    [EVENT.applicationStart, 'Driver Attributes'],
    [EVENT.applicationStart, 'Driver Logs'],
    [EVENT.jobStart, 'Properties'],
    [EVENT.stageSubmitted, 'Properties'],
    [EVENT.queryStart, 'modifiedConfigs'],
    ['com.vendor.Session', 'sparkConf'],
  ])('keeps only allowed settings in %s, under %s', (Event, field) => {
    expect(redact({ Event, [field]: settings })).toEqual({ Event, [field]: allowed });
  });

  it('finds settings and secrets at any depth, and leaves its input as it was', () => {
    const event = {
      Event: EVENT.executorAdded,
      'Executor Info': { Host: 'h', 'Log Urls': { stdout: 'http://h/log' }, Attributes: { USER: 'u' } },
      vendor: [{ apiKey: 'hunter2', options: [['key', 'hunter2']] }],
    };
    const before = structuredClone(event);
    expect(redact(event)).toEqual({
      Event: EVENT.executorAdded,
      'Executor Info': { Host: 'h', 'Log Urls': {}, Attributes: {} },
      vendor: [{ apiKey: MASK, options: [] }],
    });
    expect(event).toEqual(before);
  });

  it('scrubs the values of allowed settings too', () => {
    const Properties = { 'spark.job.description': 'SET a.b=hunter2', 'spark.sql.files.token': 'hunter2' };
    expect(JSON.stringify(redact({ Event: EVENT.jobStart, Properties }))).not.toContain('hunter2');
  });

  it("keeps Spark's metrics and a job's counters, but not what a job collects", () => {
    const kept = [
      { ID: 1, Name: 'data size', Update: '5', Value: '9', Internal: true, Metadata: 'sql' },
      { ID: 2, Name: 'bad rows', Update: '1', Value: '2', Internal: false },
    ];
    const taskWith = (text: string) => ({
      Event: EVENT.taskEnd,
      'Task End Reason': { Description: `No driver for jdbc:x://h?password=${text}` },
      'Task Info': { Accumulables: [...kept, { ID: 3, Update: text, Value: text, Internal: false }] },
    });
    expect(redact(taskWith('hunter2'))).toEqual(taskWith(MASK));
  });

  it("changes only the settings in a real log's events, and nothing the second time", () => {
    const events = LINES.map((line) => JSON.parse(line));
    const changed = events.filter((event) => redact(event) !== event).map((event) => event.Event);
    expect([EVENT.environmentUpdate, EVENT.jobStart, EVENT.stageSubmitted, EVENT.queryStart]).toEqual(
      expect.arrayContaining(changed),
    );
    for (const once of events.map(redact)) expect(redact(once)).toBe(once);
  });
});

describe('scrubText', () => {
  it.each([
    'SET some.token=§',
    'set fs.azure.account.oauth2.x = §',
    '-- keys\nSET spark.sql.shuffle.partitions=8; SET `my.pem`=§',
    'Execute SetCommand\n   +- SetCommand (my.setting,Some(§',
    "CREATE TABLE t USING jdbc OPTIONS (user 'etl', password '§', dbtable 't')",
    `OPTIONS ('fs.s3a.secret.key' = '§', "sfToken" "§")`,
    'Map(url -> x, password -> §, user -> etl)',
    'JDBCRelation(jdbc:postgresql://db/x?user=etl&password=§&ssl=true)',
    'jdbc:sqlserver://db;PWD=§;encrypt=true',
    'jdbc:oracle:thin:etl/§@db:1521/x',
    'Cannot reach mongodb://etl:§@db:27017/x',
    'Location: InMemoryFileIndex [s3n://AKIA:§@bucket/path]',
    'https://§@git.example/x',
    '403 for https://a.example/f?sv=1&sig=§&se=2',
    '{"client_secret":"§","id":1}',
    'Authorization: §',
    '-- update keys\nSET my.pem=§',
    'UPDATE t; SET my.pem=§',
    'token = §',
    '.option("password", "§").load()',
    `spark.conf.set('fs.s3a.secret.key',"§")`,
    "['job.py', '--password', '§']",
    'job.py --db-password § --day 3',
    'List((user,etl), (password,§))',
    '{\\"password\\":\\"§\\",\\"id\\":1}',
    'user:etl password:§',
    '<password>§</password>',
    'password="§',
  ])('masks the secret in %j, and has nothing more to do after that', (template) => {
    const masked = template.replaceAll('§', MASK);
    expect(scrubText(template.replaceAll('§', 'hunter2'))).toBe(masked);
    expect(scrubText(masked)).toBe(masked);
  });

  it.each([
    ["password 'it''s \\' long'", `password '${MASK}'`],
    ["password 'cut off by Spa", `password '${MASK}'`],
    ['pwd={a;b};x=1', `pwd=${MASK};x=1`],
    ['Authorization: Bearer abc.def', `Authorization: ${MASK}`],
    ['Authorization: Token abc\nHost: a', `Authorization: ${MASK}\nHost: a`],
    ['mysql://etl:p@ss@db/x', `mysql://etl:${MASK}@db/x`],
    ['s3n://AKIA:a/b+c@bucket/x', `s3n://AKIA:${MASK}@bucket/x`],
    ['SET my.pem=line one\nline two', `SET my.pem=${MASK}`],
  ])('finds the end of the secret in %j', (text, masked) => {
    expect(scrubText(text)).toBe(masked);
  });

  it.each([
    'SortMergeJoin [token#12], [token#34], Inner, (access_key#1 = access_key#2)',
    'ReadSchema: struct<token:string,password:string>',
    'PushedFilters: [IsNotNull(token)], Keys [1]: [token#1]',
    'SET spark.sql.adaptive.enabled=false',
    "SELECT * FROM t WHERE kind = 'token' AND mail = 'a@b.example'",
    'abfss://container@account.dfs.example/path',
    'MERGE INTO t USING s ON t.id = s.id\nWHEN MATCHED THEN UPDATE\nSET t.a = s.a\nWHEN NOT MATCHED THEN INSERT *',
    'UPDATE db.orders AS o\n  SET state = 2 WHERE id = 7',
    'SELECT * FROM a JOIN b ON a.token_id = b.token_id WHERE (signature_count = 5) AND has_token = true',
    'collect at tokenize.py:12',
    'job.py --no-token --day 3',
    'struct<tokens:array<string>,token_count:bigint>',
    'hdfs://namenode:8020/user/a@b/part-0',
    '{"id":"7","name":"Scan parquet db.tokens "}',
  ])('leaves %j alone', (text) => {
    expect(scrubText(text)).toBe(text);
  });

  // Quadratic work on any of these would run into the limit that catches hangs.
  it.each([
    'token',
    'token ',
    'token=)',
    'token "',
    "pwd '\\",
    '://a:',
    ' ',
    '\nSET ',
    '(a,',
    '(token,',
    'token>',
    'token="',
    'token:',
    'token\\":\\"',
  ])('gets through megabytes of %j', (piece) => {
    const text = `SetCommand ${piece.repeat(2_000_000 / piece.length)}`;
    expect(scrubText(`x://u:hunter2@h ${text}`).slice(0, 40)).toContain(MASK);
  });
});
