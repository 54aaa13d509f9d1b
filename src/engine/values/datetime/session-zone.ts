/** The session's time zone reaches every cast and date function below a statement or a task from here. */
import { AsyncLocalStorage } from 'node:async_hooks';

const current = new AsyncLocalStorage<string>();

export const inTimeZone = <T>(zone: string, work: () => T): T => current.run(zone, work);
export const timeZone = (): string => current.getStore() ?? 'UTC';
