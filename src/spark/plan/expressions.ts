/** An expression as a plan prints it, such as `k#12L` or `(k#12L % 7)`. It can hold the job's literals. */
export type Expression = string;

/** `k#12L` becomes `k`. Expression ids last through re-planning, but differ from run to run. */
export function withoutIds(text: string): string {
  return text.replace(/#\d+L?/g, '');
}

/** The columns that an expression mentions, with their ids. */
export function columnsIn(text: Expression): Expression[] {
  return [...new Set(text.match(/(?<![\p{L}\p{N}_])[\p{L}_][\p{L}\p{N}_]*#\d+L?/gu))];
}

/** A bare column, and no expression over one. */
export function isColumn(text: Expression): boolean {
  return /^[\p{L}_][\p{L}\p{N}_]*#\d+L?$/u.test(text);
}
