/**
 * kafkajs reports whatever goes wrong in a SASL exchange as a refusal, which it never retries, and drops the
 * cause. So a broker that restarts in mid-exchange would look like a wrong password.
 */
import { createRequire } from 'node:module';
import kafkajs, { type Mechanism, type SASLOptions } from 'kafkajs';
import { messageOf } from '../../base/user-error.js';

type Provider = Mechanism['authenticationProvider'];

/** kafkajs does not export its mechanisms, which is one reason why package.json pins the exact version. */
const MODULES: Partial<Record<string, string>> = {
  plain: 'plain',
  'scram-sha-256': 'scram256',
  'scram-sha-512': 'scram512',
  oauthbearer: 'oauthBearer',
};

/** Wraps kafkajs's own mechanism, so that every failure but a refusal by the broker is retried. */
export function retryingMechanism(sasl: SASLOptions): Mechanism {
  const path = `kafkajs/src/broker/saslAuthenticator/${MODULES[sasl.mechanism] ?? sasl.mechanism}`;
  const provider = (createRequire(import.meta.url)(path) as (sasl: SASLOptions) => Provider)(sasl);

  const authenticationProvider: Provider = (connection) => ({
    async authenticate() {
      let interruption: unknown;
      const exchange = provider({
        ...connection,
        saslAuthenticate: (step) =>
          connection.saslAuthenticate(step).catch((error: unknown) => {
            if (error instanceof kafkajs.KafkaJSError && error.retriable) interruption = error;
            throw error;
          }),
      });
      await exchange.authenticate().catch((error: unknown) => {
        const cause = interruption ?? error;
        // An error that is not from kafkajs comes from fetching a token, which can also fail temporarily.
        if (cause instanceof kafkajs.KafkaJSError && !cause.retriable) throw error;
        // Only for this error class does kafkajs drop the connection and try the next broker.
        throw new kafkajs.KafkaJSConnectionError(`The sign-in did not finish: ${messageOf(cause)}`);
      });
    },
  });
  return { mechanism: sasl.mechanism, authenticationProvider };
}
