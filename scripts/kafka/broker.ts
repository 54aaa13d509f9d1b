/** A real single-node Apache Kafka in KRaft mode, on loopback. */
import { execFile, spawn, spawnSync } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, UserError } from '../../src/base/user-error.js';
import { testPrograms } from '../set-up/programs.js';
import { jarsAreCached, kafkaClassPath } from './jars.js';
import { freePorts, LOOPBACK } from './ports.js';

export interface BrokerOptions {
  /** By default, any free port. */
  readonly port?: number;
  /** By default, a temporary folder that is removed on stopping. */
  readonly dataDir?: string;
  /** Further listeners, as their ports by security protocol. */
  readonly listeners?: Readonly<Record<string, number>>;
  /** Further lines of server.properties. */
  readonly properties?: readonly string[];
  /** Further arguments for formatting the storage, such as `--add-scram`. */
  readonly formatWith?: readonly string[];
}

export interface Broker {
  readonly address: string;
  /** Resolves with the end of the broker's log when it exits, for whatever reason. */
  readonly exited: Promise<string>;
  /** SIGSTOP makes it hang, as a broker behind a broken network does. */
  kill(signal: NodeJS.Signals): void;
  stop(): Promise<void>;
}

const JAVA_RELEASE = 17;
/** Any 16 bytes in base64. A fixed id lets a data folder be used again. */
const CLUSTER_ID = Buffer.from('shufflewatch-dev').toString('base64url');
const LOG_TAIL_CHARACTERS = 4000;

/**
 * Says what to install if the broker cannot run here. It first puts the checkout's Java and Maven on the PATH, if
 * needed.
 */
export function missingPrerequisite(programs = testPrograms): string | undefined {
  // The broker runs on more Java releases than Spark does, so a JDK that the tests would refuse may still do.
  const { problem } = programs.use('java');
  const java = spawnSync('java', ['-version'], { encoding: 'utf8' });
  const release = java.error ? undefined : /version "(?:1\.)?(\d+)/.exec(java.stderr)?.[1];
  if (Number(release ?? 0) < JAVA_RELEASE)
    return `The local Kafka broker needs Java ${JAVA_RELEASE} or later. ${problem ?? 'The PATH has an older one.'}`;
  if (jarsAreCached()) return undefined;
  const maven = programs.use('maven');
  if (spawnSync('mvn', ['--version']).status === 0) return undefined;
  return `The local Kafka broker is fetched with Maven. ${maven.problem ?? ''}`;
}

export async function startBroker(options: BrokerOptions = {}): Promise<Broker> {
  const missing = missingPrerequisite();
  if (missing) throw new UserError(missing);
  const classPath = await kafkaClassPath();
  const [port, controllerPort] = await freePorts(options.port ?? 0, 0);

  const dir = options.dataDir ?? (await mkdtemp(join(tmpdir(), 'shufflewatch-kafka-')));
  const isTemporary = options.dataDir === undefined;
  const cleanUp = async (): Promise<void> => {
    if (isTemporary) await rm(dir, { recursive: true, force: true });
  };

  try {
    const config = join(dir, 'server.properties');
    await mkdir(dir, { recursive: true });
    await writeFile(config, serverProperties(port, controllerPort, resolve(dir, 'logs'), options));
    await formatStorage(classPath, config, options.formatWith ?? []);
    const { exited, kill } = await launch(classPath, config);
    return {
      address: `${LOOPBACK}:${port}`,
      exited,
      kill,
      async stop() {
        // Data that is about to be removed needs no orderly shutdown.
        kill(isTemporary ? 'SIGKILL' : 'SIGTERM');
        await exited;
        await cleanUp();
      },
    };
  } catch (error) {
    await cleanUp();
    throw new UserError(`The local Kafka broker did not start.\n${messageOf(error)}`);
  }
}

function serverProperties(
  port: number,
  controllerPort: number,
  logDir: string,
  options: BrokerOptions,
): string {
  const listeners = Object.entries({ PLAINTEXT: port, ...options.listeners })
    .map(([protocol, at]) => `${protocol}://${LOOPBACK}:${at}`)
    .join();
  return `process.roles=broker,controller
node.id=1
controller.quorum.voters=1@${LOOPBACK}:${controllerPort}
controller.listener.names=CONTROLLER
listeners=${listeners},CONTROLLER://${LOOPBACK}:${controllerPort}
advertised.listeners=${listeners}
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL,SASL_PLAINTEXT:SASL_PLAINTEXT
log.dirs=${escapeProperty(logDir)}
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
group.initial.rebalance.delay.ms=0
log.cleaner.dedupe.buffer.size=8388608
${options.properties?.join('\n') ?? ''}
`;
}

/** Java reads a properties file as Latin-1, with backslash escapes. */
function escapeProperty(value: string): string {
  return value.replace(/[^ -~]|\\/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

async function formatStorage(classPath: string, config: string, more: readonly string[]): Promise<void> {
  const format = ['format', '--cluster-id', CLUSTER_ID, '--config', config, '--ignore-formatted'];
  await promisify(execFile)('java', [
    '-XX:TieredStopAtLevel=1',
    '-cp',
    classPath,
    'kafka.tools.StorageTool',
    ...format,
    ...more,
  ]);
}

/** Resolves when the broker serves requests. */
function launch(
  classPath: string,
  config: string,
): Promise<{ exited: Promise<string>; kill: (signal: NodeJS.Signals) => void }> {
  const java = spawn('java', ['-Xmx512m', '-XX:+UseSerialGC', '-cp', classPath, 'kafka.Kafka', config], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const kill = (signal: NodeJS.Signals): void => void java.kill(signal);
  const killOnExit = (): void => void java.kill('SIGKILL');
  process.once('exit', killOnExit);

  let log = '';
  const exited = new Promise<string>((resolveExit) => {
    java.once('close', () => {
      process.off('exit', killOnExit);
      resolveExit(log);
    });
  });

  return new Promise((resolveStart, reject) => {
    java.once('error', reject);
    java.stderr.setEncoding('utf8').on('data', (text: string) => {
      if ((log + text).includes('Kafka Server started')) resolveStart({ exited, kill });
      log = (log + text).slice(-LOG_TAIL_CHARACTERS);
    });
    void exited.then((logTail) => {
      reject(new Error(logTail));
    });
  });
}
