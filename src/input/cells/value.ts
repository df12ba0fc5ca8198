/** A cell's text, or what an expression makes of cells. `null` is missing. */
export type Value = string | number | boolean | null;

/** A fault in one row. Whoever knows the file and line turns it into an `InputError`. */
export class RowError extends Error {}

/** Adds to a row's fault the context that its thrower lacked. */
export function within(context: string, error: unknown): unknown {
  return error instanceof RowError ? new RowError(`${context}: ${error.message}`) : error;
}
