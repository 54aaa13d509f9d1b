type Level = 'info' | 'warn';
type Fields = Readonly<Record<string, string | number>>;

/** Each message is a whole sentence. The fields repeat its facts for a program to read. */
export type ServiceLog = Record<Level, (message: string, fields?: Fields) => void>;

export function textLog(write: (line: string) => void): ServiceLog {
  const sentence = (message: string): void => {
    write(message);
  };
  return { info: sentence, warn: sentence };
}

/** Writes JSON lines to standard error, synchronously, so that a killed process loses none. */
export async function jsonLog(): Promise<ServiceLog> {
  const { default: pino } = await import('pino');
  const logger = pino(
    { timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    pino.destination({ dest: 2, sync: true }),
  );
  const at =
    (level: Level): ServiceLog[Level] =>
    (message, fields = {}) => {
      logger[level](fields, message);
    };
  return { info: at('info'), warn: at('warn') };
}
