/**
 * Half of a task's end is numbers that nothing reads: its metrics a second time, as accumulators, and its
 * executor's. Cutting them from the text costs far less than parsing them. Only exactly what Spark writes
 * is cut, so there is no place in it for a secret, and anything else is left for the parser.
 */
import { EVENT } from '../spark/event-names.js';

const OPENING = `{"Event":"${EVENT.taskEnd}",`;
const NUMBER = String.raw`-?(?:0|[1-9]\d{0,18})`;
const REPEATED_METRIC = String.raw`,\{"ID":${NUMBER},"Name":"internal\.metrics\.[\w.]{1,99}","Update":${NUMBER},"Value":${NUMBER},"Internal":true,"Count Failed Values":true\}`;
const EXECUTOR_METRICS = String.raw`,"Task Executor Metrics":\{"\w{1,99}":${NUMBER}(?:,"\w{1,99}":${NUMBER}){0,99}\}`;
/** The repeated metrics close the accumulators, which close "Task Info". */
const BALLAST = new RegExp(String.raw`(?<=\})(?:${REPEATED_METRIC}){1,99}\]\}(?:${EXECUTOR_METRICS})?`, 'y');

/** Returns any other text as it is. */
export function withoutBallast(text: string): string {
  if (!text.startsWith(OPENING)) return text;
  const firstName = text.indexOf('"internal.metrics.');
  const start = text.lastIndexOf(',{', firstName);
  if (start === -1) return text;
  BALLAST.lastIndex = start;
  return BALLAST.test(text) ? `${text.slice(0, start)}]}${text.slice(BALLAST.lastIndex)}` : text;
}
