/** Makes the session's time zone available to every cast and date function within a statement or a task. */
import { AsyncLocalStorage } from 'node:async_hooks';

const current = new AsyncLocalStorage<string>();

export const inTimeZone = <T>(zone: string, work: () => T): T => current.run(zone, work);
export const timeZone = (): string => current.getStore() ?? 'UTC';
