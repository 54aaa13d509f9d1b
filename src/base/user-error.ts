/** An error in the user's input or environment, and not a bug. Only its message is shown, without a stack trace. */
export class UserError extends Error {
  override readonly name = 'UserError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
