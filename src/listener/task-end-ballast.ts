/**
 * Most of a task's end is numbers that are seldom read, or never: its accumulators and its executor's
 * metrics. Cutting them from the text costs far less than parsing them. Only exactly what Spark writes
 * is cut, so there is no place in it for a secret, and anything else is left for the parser.
 */
import { EVENT } from '../spark/event-names.js';

const OPENING = `{"Event":"${EVENT.taskEnd}",`;
const LIST_OPENING = ',"Accumulables":[';
const NUMBER = String.raw`-?(?:0|[1-9]\d{0,18})`;
const COUNT = `(?:${NUMBER}|"${NUMBER}")`;
const ACCUMULATOR = String.raw`\{"ID":${NUMBER},"Name":"[\w .,()/-]{1,99}","Update":${COUNT},"Value":${COUNT},"Internal":true,"Count Failed Values":true(?:,"Metadata":"sql")?\}`;
const EXECUTOR_METRICS = String.raw`,"Task Executor Metrics":\{"\w{1,99}":${NUMBER}(?:,"\w{1,99}":${NUMBER}){0,99}\}`;
/** The accumulators close "Task Info". */
const BALLAST = new RegExp(
  String.raw`${ACCUMULATOR}(?:,${ACCUMULATOR}){0,999}\]\}(?:${EXECUTOR_METRICS})?`,
  'y',
);

/** Returns any other text as it is. */
export function withoutBallast(text: string): string {
  if (!text.startsWith(OPENING)) return text;
  const start = text.indexOf(LIST_OPENING);
  if (start === -1) return text;
  BALLAST.lastIndex = start + LIST_OPENING.length;
  return BALLAST.test(text) ? `${text.slice(0, start)}}${text.slice(BALLAST.lastIndex)}` : text;
}
