import { sum } from 'd3-array';
import type { Observable, OperatorFunction } from 'rxjs';
import * as rx from 'rxjs';

export interface CellCounts {
  /** Cells that have a value or have failed. */
  readonly done: number;
  readonly expected: number;
  readonly failed: number;
  /** Set until every data set's own results have said which of its cells need resamples. */
  readonly mayGrow?: boolean;
}

/** A result so far. A stream of them ends with the one that is `final`. */
export interface Snapshot<T> extends CellCounts {
  readonly rows: T;
  readonly final: boolean;
}

export function totalOf(parts: readonly CellCounts[]): CellCounts {
  const total = (count: 'done' | 'expected' | 'failed'): number => sum(parts, (part) => part[count]);
  return {
    done: total('done'),
    expected: total('expected'),
    failed: total('failed'),
    ...(parts.some(({ mayGrow }) => mayGrow) && { mayGrow: true }),
  };
}

/** Rows that need no more work. */
export function finished<T>(rows: T): Snapshot<T> {
  return { rows, done: 0, expected: 0, failed: 0, final: true };
}

export function mapRows<T, U>(change: (rows: T) => U): OperatorFunction<Snapshot<T>, Snapshot<U>> {
  return rx.map((snapshot) => ({ ...snapshot, rows: change(snapshot.rows) }));
}

/** Runs several streams as one, whose rows are theirs under the same names. */
export function combine<T extends Record<string, unknown>>(streams: {
  readonly [Name in keyof T]: Observable<Snapshot<T[Name]>>;
}): Observable<Snapshot<T>> {
  const names = Object.keys(streams);
  if (names.length === 0) return rx.of(finished({} as T));
  return rx.combineLatest(names.map((name) => streams[name])).pipe(
    rx.map((parts) => ({
      rows: Object.fromEntries(parts.map(({ rows }, at) => [names[at], rows])) as T,
      ...totalOf(parts),
      final: parts.every(({ final }) => final),
    })),
  );
}
