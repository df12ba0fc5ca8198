import { combineLatest, map, type Observable, of, type OperatorFunction } from 'rxjs';

/** A result so far. A stream of them ends with the one that is `final`. */
export interface Snapshot<T> {
  readonly rows: T;
  /** Cells that have a value or have failed. */
  readonly done: number;
  readonly expected: number;
  readonly failed: number;
  readonly final: boolean;
}

/** Rows that need no more work. */
export function finished<T>(rows: T): Snapshot<T> {
  return { rows, done: 0, expected: 0, failed: 0, final: true };
}

export function mapRows<T, U>(change: (rows: T) => U): OperatorFunction<Snapshot<T>, Snapshot<U>> {
  return map((snapshot) => ({ ...snapshot, rows: change(snapshot.rows) }));
}

/** Runs several streams as one, whose rows are theirs under the same names. */
export function combine<T extends Record<string, unknown>>(streams: {
  readonly [Name in keyof T]: Observable<Snapshot<T[Name]>>;
}): Observable<Snapshot<T>> {
  const names = Object.keys(streams);
  if (names.length === 0) return of(finished({} as T));
  return combineLatest(names.map((name) => streams[name])).pipe(
    map((parts) => {
      const total = (count: 'done' | 'expected' | 'failed'): number =>
        parts.reduce((sum, part) => sum + part[count], 0);
      return {
        rows: Object.fromEntries(parts.map(({ rows }, at) => [names[at], rows])) as T,
        done: total('done'),
        expected: total('expected'),
        failed: total('failed'),
        final: parts.every(({ final }) => final),
      };
    }),
  );
}
