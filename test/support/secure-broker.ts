/** A real broker that requires TLS, a sign-in and ACLs, with its topics created in advance. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import kafkajs from 'kafkajs';
import { startBroker } from '../../scripts/kafka/broker.js';
import { freePorts, LOOPBACK } from '../../scripts/kafka/ports.js';
import { withAdmin } from '../../src/listener/kafka/admin.js';
import { createTopic } from './kafka.js';

const { AclOperationTypes: Operation, AclResourceTypes: Resource, ResourcePatternTypes: Pattern } = kafkajs;
export const PASSWORD = 'correct-horse-battery';
export const TOPIC = 'shufflewatch.events';

/** What docs/operating.md lists, and nothing more. */
const LEAST_ACLS = [
  ['shipper', Operation.WRITE, Resource.TOPIC, TOPIC, Pattern.LITERAL],
  ['CN=test', Operation.WRITE, Resource.TOPIC, TOPIC, Pattern.LITERAL],
  ['watcher', Operation.READ, Resource.TOPIC, TOPIC, Pattern.LITERAL],
  ['watcher', Operation.READ, Resource.GROUP, 'shufflewatch-', Pattern.PREFIXED],
  ['watcher', Operation.WRITE, Resource.TOPIC, `${TOPIC}.findings`, Pattern.LITERAL],
] as const;

/** `address` is a plain-text listener with every permission, so that a test can inspect the topics. */
export async function startSecureBroker() {
  const folder = mkdtempSync(join(tmpdir(), 'shufflewatch-test-'));
  const [certFile, keyFile, bothFile] = ['cert.pem', 'key.pem', 'both.pem'].map((name) => join(folder, name));
  // One self-signed certificate serves as the authority, the broker's and the client's.
  const request = `req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:${LOOPBACK}`;
  execFileSync('openssl', [...request.split(' '), '-keyout', keyFile, '-out', certFile], { stdio: 'ignore' });
  writeFileSync(bothFile, readFileSync(keyFile, 'utf8') + readFileSync(certFile, 'utf8'));

  const [saslPort, tlsPort, clearPort] = await freePorts(0, 0, 0);
  const ports = { SASL_SSL: saslPort, SSL: tlsPort, SASL_PLAINTEXT: clearPort };
  const login = (mechanism: string, module: string) =>
    ['sasl_ssl', 'sasl_plaintext']
      .map(
        (name) =>
          `listener.name.${name}.${mechanism}.sasl.jaas.config=org.apache.kafka.common.security.${module};`,
      )
      .join('\n');
  const broker = await startBroker({
    listeners: ports,
    properties: [
      `ssl.keystore.type=PEM\nssl.keystore.location=${bothFile}`,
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

  async function stop() {
    await broker.stop();
    rmSync(folder, { recursive: true });
  }
  return { address: broker.address, ports, folder, certFile, keyFile, bothFile, stop };
}
