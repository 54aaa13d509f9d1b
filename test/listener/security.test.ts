import { expect, onTestFinished, test, vi } from 'vitest';
import { KAFKA_CONFIG } from '../../src/app/watch/service-config.js';
import { securityOf } from '../../src/listener/kafka/security.js';
import { retryingMechanism } from '../../src/listener/kafka/sign-in.js';
import { addressOfNoBroker } from '../support/kafka.js';
import { fileOf } from './samples.js';

const security = (config, env = {}) => securityOf(KAFKA_CONFIG.parse(config), env);

test('a password has no place in the config file, and must be given elsewhere', () => {
  const sasl = { mechanism: 'plain', username: 'etl' };
  expect(KAFKA_CONFIG.safeParse({ sasl: { ...sasl, password: 'hunter2' } }).success).toBe(false);
  expect(() => security({ sasl })).toThrow('Set KAFKA_SASL_PASSWORD');
});

test.each([
  ['plain', undefined, true],
  ['plain', false, false],
  ['scram-sha-256', undefined, false],
  ['scram-sha-256', true, true],
])('with %s and tls: %s, whether TLS is on is %s', (mechanism, tls, isOn) => {
  const config = { tls, sasl: { mechanism, username: 'etl' } };
  expect(security(config, { KAFKA_SASL_PASSWORD: 'hunter2' }).tls !== undefined).toBe(isOn);
});

test('a misspelt key under tls is named', () => {
  expect(KAFKA_CONFIG.safeParse({ tls: { ca: 'ca.pem' } }).error.issues[0].message).toContain('"ca"');
});

test('a token that cannot be fetched is requested again, and the cause is kept', async () => {
  const oauthBearerProvider = () => Promise.reject(new Error('the credentials timed out'));
  const { authenticationProvider } = retryingMechanism({ mechanism: 'oauthbearer', oauthBearerProvider });
  await expect(authenticationProvider({}).authenticate()).rejects.toMatchObject({
    retriable: true,
    message: expect.stringContaining('the credentials timed out'),
  });
});

test('an invalid private key is refused without being quoted', () => {
  const file = fileOf('hunter2');
  expect(() => security({ tls: { certFile: file, keyFile: file } })).toThrow(/^(?!.*hunter2).*must be PEM/);
});

test('MSK IAM turns TLS on, and signs a token for the region with the credentials of the environment', async () => {
  const env = {
    AWS_ACCESS_KEY_ID: 'test-key',
    AWS_SECRET_ACCESS_KEY: 'test-secret',
    AWS_EC2_METADATA_DISABLED: 'true',
    // Signing makes no request. Should that change, it stays on this machine.
    AWS_ENDPOINT_URL: await addressOfNoBroker().then((address) => `http://${address}`),
    AWS_PROFILE: undefined,
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());

  const { tls, sasl } = security({ sasl: { mechanism: 'aws-msk-iam', region: 'eu-west-1' } });
  expect(tls).toBeDefined();
  const token = Buffer.from((await sasl.oauthBearerProvider()).value, 'base64url').toString();
  const { searchParams } = new URL(token);
  expect(searchParams.get('Action')).toBe('kafka-cluster:Connect');
  expect(searchParams.get('X-Amz-Credential')).toMatch(/^test-key\/\d+\/eu-west-1\/kafka-cluster\//);
  expect(token).not.toContain('test-secret');
});
