/** The config file says how to sign in to Kafka. The secrets themselves come from the environment or from files. */
import { readFileSync } from 'node:fs';
import type { ConnectionOptions } from 'node:tls';
import type { SASLOptions } from 'kafkajs';
import { z } from 'zod';
import { causeOf } from '../../base/file-error.js';
import { messageOf, UserError } from '../../base/user-error.js';

const file = z.string().min(1).optional();

const TLS_FILES = z
  .strictObject({ caFile: file, certFile: file, keyFile: file })
  .refine(({ certFile, keyFile }) => !certFile === !keyFile, 'certFile and keyFile must be set together');

/** `false` differs from an absent setting: only `false` lets a password be sent in clear. */
const TLS = z.union(
  [TLS_FILES, z.literal(false)],
  'expected true, false, or paths under caFile, certFile and keyFile',
);

const PASSWORD_SASL = z.strictObject({
  mechanism: z.enum(['plain', 'scram-sha-256', 'scram-sha-512']),
  username: z.string().min(1),
  passwordFile: file,
});
const MSK_SASL = z.strictObject({ mechanism: z.literal('aws-msk-iam'), region: z.string().min(1) });

export const SECURITY_CONFIG = {
  tls: z.preprocess((value) => (value === true ? {} : value), TLS.optional()),
  sasl: z.discriminatedUnion('mechanism', [PASSWORD_SASL, MSK_SASL]).optional(),
};
type SecurityConfig = Partial<z.output<z.ZodObject<typeof SECURITY_CONFIG>>>;

export interface Security {
  readonly tls?: ConnectionOptions;
  readonly sasl?: SASLOptions;
}

/** @throws UserError if a file or the password is missing. */
export function securityOf({ tls, sasl }: SecurityConfig, env: NodeJS.ProcessEnv): Security {
  // An IAM token is a bearer credential, and MSK accepts it only over TLS.
  if (sasl?.mechanism === 'aws-msk-iam') return { tls: tlsOf(tls || {}), sasl: mskSaslOf(sasl.region) };
  // PLAIN sends the password itself, so it defaults to TLS. SCRAM only proves that the client knows the password.
  const files = tls ?? (sasl?.mechanism === 'plain' && {});
  return { tls: files ? tlsOf(files) : undefined, sasl: sasl && passwordSaslOf(sasl, env) };
}

function tlsOf({ caFile, certFile, keyFile }: z.output<typeof TLS_FILES>): ConnectionOptions {
  const [ca, cert, key] = [caFile, certFile, keyFile].map((path) => path && read(path));
  // Every command reads this file's schemas, and importing TLS would slow the start of each.
  const { createSecureContext } = process.getBuiltinModule('node:tls');
  try {
    return { secureContext: createSecureContext({ ca, cert, key }) };
  } catch (error) {
    throw new UserError(`The files of kafka.tls must be PEM, and the key unencrypted: ${messageOf(error)}.`);
  }
}

function passwordSaslOf(
  { mechanism, username, passwordFile }: z.output<typeof PASSWORD_SASL>,
  env: NodeJS.ProcessEnv,
): SASLOptions {
  const password = passwordFile ? read(passwordFile).replace(/\r?\n$/, '') : env.KAFKA_SASL_PASSWORD;
  if (!password)
    throw new UserError('kafka.sasl needs a password. Set KAFKA_SASL_PASSWORD or kafka.sasl.passwordFile.');
  return { mechanism, username, password };
}

function mskSaslOf(region: string): SASLOptions {
  return {
    mechanism: 'oauthbearer',
    async oauthBearerProvider() {
      const { generateAuthToken } = await import('aws-msk-iam-sasl-signer-js');
      return { value: (await generateAuthToken({ region })).token };
    },
  };
}

function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    throw new UserError(`Cannot read ${path}: ${causeOf(error)}.`);
  }
}
