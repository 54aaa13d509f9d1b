import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { redact } from '../../src/listener/redaction/redact.js';
import { scrubText } from '../../src/listener/redaction/scrub-text.js';
import { readPlan } from '../../src/spark/plan/read-plan.js';
import { isSecretColumn, MASK } from '../../src/spark/secrets/names.js';
import { PLAN_SPELLINGS, SCAN, secrets, SQL_SPELLINGS, sqlString } from './secret-spellings.js';

const SEEDED = { seed: 1, numRuns: 150 };

const redacted = (...texts: string[]) => redact({ Event: 'x', texts }).texts as string[];
const fill = (spelling: string, secret: string) => spelling.replaceAll('§', () => secret);

describe.each([
  ['a plan', PLAN_SPELLINGS, (secret: string) => secret],
  ['SQL', SQL_SPELLINGS, sqlString],
])('in %s', (_, spellings, spell) => {
  it.each(spellings)('nothing is left of any secret in %j, and all else stays', (spelling) => {
    const kept = spelling.match(/kept|\w+#\d+/g) ?? [];
    fc.assert(
      fc.property(secrets, (secret) => {
        const once = redacted(fill(spelling, spell(secret)), SCAN);
        expect(once[0]).not.toMatch(/Z/);
        expect(once[0].match(/kept|\w+#\d+/g) ?? []).toEqual(kept);
        expect(redacted(...once)).toEqual(once);
      }),
      SEEDED,
    );
  });

  const comparisons = spellings.filter((spelling) => !/crypt|hmac/i.test(spelling));
  it.each(comparisons)('a column that only describes a secret keeps its literal in %j', (spelling) => {
    const texts = [fill(spelling, spell('Z')), SCAN].map((text) => text.replaceAll('pwd', 'token_type'));
    expect(redacted(...texts)).toEqual(texts);
  });
});

it('leaves nothing of a secret wherever Spark cuts a list of filters', () => {
  for (const filters of ['(pwd#1 = Z Z, Z)', '(Z Z, Z = pwd#1)', 'isnotnull(a#2), (a#2 = Z Z, Z)']) {
    for (let length = 1; length < filters.length; length++) {
      const scan = `${SCAN} DataFilters: [${filters.slice(0, length)}..., Format: Parquet`;
      const [masked] = redacted(scan, 'Filter (pwd#1 = Z Z, Z)');
      expect(masked).toMatch(/^[^Z]*, Format: Parquet$/);
    }
  }
});

it('leaves what the rules read of joins, shuffles and aggregates', () => {
  const [join, shuffle, aggregate] = redacted(
    'BroadcastHashJoin [a#2], [b#3], LeftOuter, BuildRight, pwd#1 LIKE Z)_, false',
    'Exchange hashpartitioning(a#2, (pwd#1 = Z]), 2000), REPARTITION_BY_NUM, [plan_id=4711]',
    'HashAggregate(keys=[a#2], functions=[max(pwd#1 INSET Z, Z), sum(b#3)], output=[a#2])',
    SCAN,
  ).map((simpleString) =>
    readPlan({ nodeName: /^\w+/.exec(simpleString)[0], simpleString, children: [], metrics: [] }),
  );
  expect(join).toMatchObject({ type: 'LeftOuter', rightKeys: ['b#3'], buildSide: 'right' });
  expect(shuffle).toMatchObject({
    keys: ['a#2', `(pwd#1 = ${MASK})`],
    partitions: 2000,
    origin: 'repartition-by-count',
  });
  expect(aggregate.functions).toMatchObject([
    { name: 'max', arguments: [`pwd#1 INSET ${MASK}`] },
    { name: 'sum', arguments: ['b#3'] },
  ]);
});

it('masks a list of a hundred thousand secrets, and its copy on a join key', () => {
  const list = Array.from({ length: 100_000 }, (_, i) => `Z${i}`).join(', ');
  expect(scrubText(`${SCAN}\n+- Filter pwd#1 INSET ${list}\n+- Filter a#2 INSET ${list}`)).toBe(
    `${SCAN}\n+- Filter pwd#1 INSET ${MASK}\n+- Filter a#2 INSET ${MASK}`,
  );
});

it.each([
  'access_token',
  'dbPassword',
  'user.api_key',
  'password_hash',
  'secret_id',
  'secret_account',
  'tokens',
])('%s is a secret column', (name) => expect(isSecretColumn(name)).toBe(true));

it.each(['token_count', 'tokenType', 'password_changed_at', 'has_password', 't.total_tokens', 'tokenizer'])(
  '%s is not a secret column',
  (name) => expect(isSecretColumn(name)).toBe(false),
);
