import { failureKindOf, isSymptom } from './failures.js';
import { rootErrorOf } from './root-error.js';

/** The one line of a failure's text that says most. As a rule, that is the first line of the innermost error. */
export function errorLineOf(text: string): string {
  const lostAt = text.indexOf('ExecutorLostFailure');
  if (lostAt >= 0) return text.slice(lostAt).split('\n', 1)[0] ?? '';
  const { message } = rootErrorOf(text);
  const kind = failureKindOf(text);
  if (!kind || isSymptom(kind) || failureKindOf(message) === kind) return message;
  // Under a Python worker's crash lies only the `EOFException` of the socket that it closed.
  const stated = text.split('\n').find((line) => failureKindOf(line) === kind);
  return stated === undefined ? message : rootErrorOf(stated).message;
}
