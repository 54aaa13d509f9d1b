import type { Config } from '../../app/config.js';
import { jsonLog, textLog, type ServiceLog } from '../../app/service-log.js';
import { log } from '../output.js';

/** Sentences for a person at a terminal, and JSON lines for whatever collects a service's output. */
export async function serviceLogOf({ service: { logFormat } }: Config): Promise<ServiceLog> {
  const isText = logFormat === 'auto' ? process.stderr.isTTY : logFormat === 'text';
  return isText ? textLog(log) : jsonLog();
}
