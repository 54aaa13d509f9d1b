import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import kafkajs from 'kafkajs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startBroker, type Broker } from '../../scripts/kafka/broker.js';
import { freePorts, LOOPBACK } from '../../scripts/kafka/ports.js';
import { withAdmin } from '../../src/listener/kafka/admin.js';
import { newCli } from '../support/cli.js';
import { logPath } from '../support/corpus.js';
import { createTopic, describeWithKafka, eventually, publishedFindings } from '../support/kafka.js';
import { hasProgram } from '../support/prerequisite.js';

const { AclOperationTypes: Operation, AclResourceTypes: Resource, ResourcePatternTypes: Pattern } = kafkajs;
const PASSWORD = 'correct-horse-battery';
const LOG = logPath('row-giant-string');
const TOPIC = 'shufflewatch.events';

/** What docs/operating.md lists, and nothing more. */
const LEAST_ACLS = [
  ['shipper', Operation.WRITE, Resource.TOPIC, TOPIC, Pattern.LITERAL],
  ['CN=test', Operation.WRITE, Resource.TOPIC, TOPIC, Pattern.LITERAL],
  ['watcher', Operation.READ, Resource.TOPIC, TOPIC, Pattern.LITERAL],
  ['watcher', Operation.READ, Resource.GROUP, 'shufflewatch-', Pattern.PREFIXED],
  ['watcher', Operation.WRITE, Resource.TOPIC, `${TOPIC}.findings`, Pattern.LITERAL],
] as const;

describeWithKafka('a broker that wants TLS, a sign-in and ACLs', () => {
  describe.skipIf(!hasProgram('openssl', 'TLS', 'Install OpenSSL.'))('with topics made in advance', () => {
    let folder: string, certFile: string, keyFile: string;
    let broker: Broker;
    let ports: { SASL_SSL: number; SSL: number };

    beforeAll(async () => {
      folder = mkdtempSync(join(tmpdir(), 'shufflewatch-test-'));
      [certFile, keyFile] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
      // One self-signed certificate serves as the authority, the broker's and the client's.
      const request = `req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:${LOOPBACK}`;
      execFileSync('openssl', [...request.split(' '), '-keyout', keyFile, '-out', certFile], {
        stdio: 'ignore',
      });
      writeFileSync(join(folder, 'both.pem'), readFileSync(keyFile, 'utf8') + readFileSync(certFile, 'utf8'));

      const [saslPort, tlsPort] = await freePorts(0, 0);
      ports = { SASL_SSL: saslPort, SSL: tlsPort };
      const login = (mechanism: string, module: string) =>
        `listener.name.sasl_ssl.${mechanism}.sasl.jaas.config=org.apache.kafka.common.security.${module};`;
      broker = await startBroker({
        listeners: ports,
        properties: [
          `ssl.keystore.type=PEM\nssl.keystore.location=${join(folder, 'both.pem')}`,
          `ssl.truststore.type=PEM\nssl.truststore.location=${certFile}`,
          'listener.name.ssl.ssl.client.auth=required',
          'sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512',
          login('plain', `plain.PlainLoginModule required user_shipper="${PASSWORD}"`),
          login('scram-sha-256', 'scram.ScramLoginModule required'),
          login('scram-sha-512', 'scram.ScramLoginModule required'),
          'authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer',
          'super.users=User:ANONYMOUS',
        ],
        formatWith: ['256=[name=shipper', '512=[name=watcher'].flatMap((user) => [
          '--add-scram',
          `SCRAM-SHA-${user},password=${PASSWORD}]`,
        ]),
      });

      const admin = { brokers: [broker.address], topic: TOPIC };
      const acl = LEAST_ACLS.map(([user, operation, resourceType, resourceName, resourcePatternType]) => ({
        ...{ principal: `User:${user}`, host: '*', permissionType: kafkajs.AclPermissionTypes.ALLOW },
        ...{ operation, resourceType, resourceName, resourcePatternType },
      }));
      await withAdmin(admin, (connection) => connection.createAcls({ acl }));
      for (const topic of [TOPIC, `${TOPIC}.findings`]) await createTopic({ ...admin, topic });
    });

    afterAll(async () => {
      await broker?.stop();
      rmSync(folder, { recursive: true });
    });

    function cliWith(kafka, password = PASSWORD) {
      const cli = newCli({
        KAFKA_BROKERS: `${LOOPBACK}:${kafka.sasl ? ports.SASL_SSL : ports.SSL}`,
        KAFKA_SASL_PASSWORD: password,
        SHUFFLEWATCH_CONFIG: 'config.json',
      });
      writeFileSync(
        join(cli.folder, 'config.json'),
        JSON.stringify({ kafka: { tls: { caFile: certFile }, ...kafka } }),
      );
      return cli;
    }

    test.each(['plain', 'scram-sha-256'])(
      'ship signs in with %s, and needs only Write',
      async (mechanism) => {
        const { shipped } = await cliWith({ sasl: { mechanism, username: 'shipper' } }).json(['ship', LOG]);
        expect(shipped).toHaveLength(1);
      },
    );

    test('ship signs in with a client certificate', async () => {
      const { shipped } = await cliWith({ tls: { caFile: certFile, certFile, keyFile } }).json(['ship', LOG]);
      expect(shipped).toHaveLength(1);
    });

    test('watch signs in with scram-sha-512 from a file, needs only the listed ACLs, and writes the password nowhere', async () => {
      await cliWith({ sasl: { mechanism: 'plain', username: 'shipper' } }).json(['ship', LOG]);
      const passwordFile = join(folder, 'password');
      writeFileSync(passwordFile, `${PASSWORD}\n`);
      const cli = cliWith({ sasl: { mechanism: 'scram-sha-512', username: 'watcher', passwordFile } }, '');

      const { status, stdout, stderr } = await cli.run(['watch', '--once']);
      expect({ status, stderr }).toEqual({ status: 0, stderr: expect.not.stringContaining('"warn"') });
      expect(await cli.sql('SELECT complete FROM applications')).toEqual([{ complete: 1 }]);
      expect(
        await eventually(() => publishedFindings({ brokers: [broker.address], topic: TOPIC })),
      ).not.toEqual([]);
      const files = readdirSync(cli.folder).map((file) => readFileSync(join(cli.folder, file), 'latin1'));
      expect([stdout, stderr, ...files].filter((text) => text.includes(PASSWORD))).toEqual([]);
    });

    test.each([
      [
        'a wrong password',
        { sasl: { mechanism: 'plain', username: 'shipper' } },
        /authentication failed/i,
        'hunter2',
      ],
      [
        'an untrusted broker',
        { tls: true, sasl: { mechanism: 'plain', username: 'shipper' } },
        /self.signed/,
        PASSWORD,
      ],
      ['a missing ACL', { sasl: { mechanism: 'scram-sha-512', username: 'watcher' } }, /authoriz/, PASSWORD],
    ])('%s is named in one line', async (_, kafka, cause, password) => {
      const { status, stderr } = await cliWith(kafka, password).run(['ship', LOG]);
      expect(status).toBe(2);
      expect(stderr.trim().split('\n')).toEqual([expect.stringMatching(cause)]);
      expect(stderr).not.toContain(password);
    });
  });
});
