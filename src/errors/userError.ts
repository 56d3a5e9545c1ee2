/** A failure that the user can act on: its message says what happened, why, and what to do. */
export class UserError extends Error {
  constructor(
    message: string,
    /** A quiet error is part of normal use, such as a read that a step overtook. Editors do not pop it up. */
    readonly quiet = false,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For `catch`, where an expected failure only means that there is no answer. Our own bugs still throw. */
export function ignoreUserError(error: unknown): undefined {
  if (!(error instanceof UserError)) throw error;
  return undefined;
}

/** The same, where the failure is to be told. */
export function keepUserError(error: unknown): UserError {
  if (!(error instanceof UserError)) throw error;
  return error;
}

/** A quiet error, for a request that the state of the program does not allow. */
export function refusal(message: string): UserError {
  return new UserError(message, true);
}
