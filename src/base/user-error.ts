/** A fault in what the user gave us or pointed us at. Its message is the whole story: no stack trace is shown. */
export class UserError extends Error {
  override readonly name = 'UserError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
