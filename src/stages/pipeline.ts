import type { Observable } from 'rxjs';

import type { Spec } from '../report/figures/theme.js';
import type { Snapshot } from './snapshot.js';

/** A stream of rows, and the files that its last snapshot becomes. */
export interface Pipeline<Rows = unknown> {
  readonly name: string;
  readonly rows: Observable<Snapshot<Rows>>;
  /** Each is written as `tables/NAME.csv`. */
  readonly tables?: Readonly<Record<string, TableOf<Rows>>>;
  /** What each table holds, by its name, for the page of results. */
  readonly captions?: Readonly<Record<string, string>>;
  /** Each is written as `figures/NAME.vl.json`, `.svg`, `.png` and `.pdf`. */
  readonly figures?: Readonly<Record<string, Figure<Rows>>>;
}

export type TableOf<Rows> = (rows: Rows) => readonly object[] | Promise<readonly object[]>;

export interface Figure<Rows> {
  readonly caption: string;
  /** The live page also calls this with partial rows, and skips a frame if it throws. */
  readonly spec: (rows: Rows) => Spec | Promise<Spec>;
}

/** Checks a declaration against the type of its rows, and then lets it share a list with others. */
export function pipeline<Rows>(declaration: Pipeline<Rows>): Pipeline {
  return declaration as Pipeline;
}

/** Pipelines that are run together and share a page of figures. */
export interface Study {
  /** Outputs go in folders of this name under `tables` and `figures`. Those of `paper` go directly in them. */
  readonly name: string;
  readonly pipelines: readonly Pipeline[];
  /** The file that declares the study. No other file may then write under its name. */
  readonly source?: string;
}

export const PAPER = 'paper';
