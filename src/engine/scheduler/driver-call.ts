/** Lets a task, whose operators are synchronous, send a request to the driver's thread and wait for the answer. */
import { MessageChannel, type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import { SqlError } from '../../spark/sql/sql-error.js';

/** Requests and answers cross threads, so they must be plain data. */
export type CallHandler = (request: unknown) => unknown;

/** A task's end of its channel to the driver. */
export interface DriverLine {
  readonly port: MessagePort;
  /** In shared memory: 0 while the task waits, and 1 once the answer is on the port. */
  readonly answered: Int32Array;
}

type Answer = { readonly value: unknown } | { readonly failure: string };

/** On the driver: answers the calls of one task until `close`. */
export function openLine(handler: CallHandler): { line: DriverLine; close: () => void } {
  const { port1: ours, port2: theirs } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const answer = async (request: unknown): Promise<void> => {
    try {
      ours.postMessage({ value: await handler(request) } satisfies Answer);
    } catch (error) {
      ours.postMessage({ failure: error instanceof Error ? error.message : String(error) } satisfies Answer);
    }
    Atomics.store(answered, 0, 1);
    Atomics.notify(answered, 0);
  };
  ours.on('message', (request) => void answer(request));
  return {
    line: { port: theirs, answered },
    close: () => {
      ours.close();
    },
  };
}

let current: DriverLine | undefined;

/** In a worker: `callDriver` uses this line for as long as `work` runs. */
export async function overLine<T>(line: DriverLine | undefined, work: () => Promise<T>): Promise<T> {
  current = line;
  try {
    return await work();
  } finally {
    current = undefined;
  }
}

/** Blocks until the query's `onCall` has answered. What that throws fails the query with a `SqlError`. */
export function callDriver(request: unknown): unknown {
  if (!current) throw new Error('Only a task of a query that has `onCall` can call the driver');
  const { port, answered } = current;
  Atomics.store(answered, 0, 0);
  port.postMessage(request);
  while (Atomics.load(answered, 0) === 0) Atomics.wait(answered, 0, 0);
  const answer = receiveMessageOnPort(port)!.message as Answer;
  if ('failure' in answer) throw new SqlError(answer.failure);
  return answer.value;
}
