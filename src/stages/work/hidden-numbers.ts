// A cell's result is named numbers. Those with a tab in their names serve its interval, and never become columns.

/** Present where a cell's interval needs no resamples. */
export const SCORES_SERVE = '\tscores serve';

/** One part of the sampling law of the number `name`. */
export function spreadName(name: string, part = ''): string {
  return `${name}\t${part}`;
}

export function isHidden(name: string): boolean {
  return name.includes('\t');
}
