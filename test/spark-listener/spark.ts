/** Real Spark, started with the listener as the manual says. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { LOOPBACK } from '../../scripts/kafka/ports.js';

const DRIVER = fileURLToPath(new URL('driver.py', import.meta.url));
const SETTINGS = [
  'spark.extraListeners=shufflewatch.Listener',
  'spark.ui.enabled=false',
  'spark.ui.showConsoleProgress=false',
];

export async function startSpark(jar: string, folder: string) {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, 'listening');
  const flags = ['--master', 'local[2]', '--jars', jar, ...SETTINGS.flatMap((pair) => ['--conf', pair])];
  const child = spawn('spark-submit', [...flags, DRIVER, String(server.address().port)], {
    cwd: folder,
    env: { ...process.env, SPARK_LOCAL_IP: LOOPBACK },
  });
  let log = '';
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text) => (log += text));
  const exited = once(child, 'close');
  const died = exited.then(() => Promise.reject(new Error(`Spark exited:\n${log.slice(-4000)}`)));
  const [socket] = await Promise.race([once(server, 'connection'), died]).finally(() => server.close());
  const answers = createInterface(socket)[Symbol.asyncIterator]();

  async function ask(action: string, argument?: unknown) {
    socket.write(`${JSON.stringify([action, argument])}\n`);
    const { value, done } = await answers.next();
    return done ? died : JSON.parse(value);
  }

  return {
    /** Starts an application and returns its id. `log` begins again. */
    start(settings: Record<string, string>): Promise<string> {
      log = '';
      return ask('start', settings);
    },
    sql: (statement: string) => ask('sql', statement),
    stream: (checkpoint: string) => ask('stream', checkpoint),
    stop: () => ask('stop'),
    log: () => log,
    /** Resolves with the exit status of `spark-submit`. */
    async exit() {
      socket.end();
      return (await exited)[0];
    },
  };
}
