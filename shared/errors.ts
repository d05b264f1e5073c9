/** A fault that the user can mend. It is shown as one line; any other error is our bug and shows its stack. */
export class UserError extends Error {
  override readonly name: string = 'UserError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
