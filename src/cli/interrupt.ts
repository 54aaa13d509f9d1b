/** SIGHUP comes when the terminal closes. */
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Aborted by the first signal, so that the command can finish its step. A second signal kills the process. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  const abort = (): void => {
    for (const signal of SIGNALS) process.off(signal, abort);
    controller.abort();
  };
  for (const signal of SIGNALS) process.on(signal, abort);
  return controller.signal;
}

/** Runs a service. If the signal interrupts one of its waits, the service ends without an error. */
export async function untilStopped(signal: AbortSignal, service: () => Promise<void>): Promise<void> {
  try {
    await service();
  } catch (error) {
    if (!signal.aborted || error !== signal.reason) throw error;
  }
}
