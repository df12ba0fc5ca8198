export type Tag = string | number | boolean | undefined;

/** What tells one result from another: its environment, sample size, data set, estimator and parameters. */
export type Tags = Readonly<Record<string, Tag>>;

/** A tidy row of labels and numbers. These are the usual columns; estimators and cells may add others. */
export interface Row extends Tags {
  readonly env?: string;
  readonly episodes?: number;
  /** Counts independent data sets from 1. */
  readonly dataset?: number;
  readonly estimator?: string;
  readonly gamma?: number;
  readonly delta?: number;
  readonly p?: number;
  readonly horizon?: number;
  /** 0 for the data themselves, then each resample from 1. */
  readonly replicate?: number;
  readonly lower?: number;
  readonly upper?: number;
  readonly ciLower?: number;
  readonly ciUpper?: number;
  /** With a `baseline`, the same four for the policy's value less the baseline's. */
  readonly gainLower?: number;
  readonly gainUpper?: number;
  readonly gainCiLower?: number;
  readonly gainCiUpper?: number;
  /** Why the row lacks numbers. */
  readonly error?: string;
}

export function describe(labels: Tags): string {
  const given = Object.entries(labels).filter(([, value]) => value !== undefined);
  return given.map(([name, value]) => `${name}=${value === Infinity ? 'inf' : value}`).join(' ');
}

/** Every column of rows that need not all have the same. Each goes where the rows have it, and `error` last. */
export function columnsOf(rows: readonly object[]): string[] {
  const columns: string[] = [];
  const seen = new Set(['error']);
  for (const row of rows) {
    let previous = '';
    for (const name in row) {
      if (!seen.has(name)) columns.splice(columns.indexOf(previous) + 1, 0, name);
      seen.add(name);
      if (name !== 'error') previous = name;
    }
  }
  return rows.some((row) => 'error' in row) ? [...columns, 'error'] : columns;
}
