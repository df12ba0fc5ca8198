// What the page and its workers say to each other.
import type { Description } from '../../analysis/describe/description.js';
import type { Evaluation } from '../../inference/evaluation.js';
import type { FitProgress } from '../../model/progress.js';

/** The options of an analysis. They are whatever the user has typed so far, and the worker checks them. */
export type Options = Readonly<Record<string, unknown>>;

/** A file that the user gave, or the files of a folder by their paths. A worker gets copies, so `id` tells which. */
export interface Upload {
  readonly id: number;
  readonly content: Blob | ReadonlyMap<string, Blob>;
}

/** By the names that the options call them. */
export type Uploads = Readonly<Record<string, Upload>>;

export interface Errand {
  readonly options: Options;
  readonly uploads: Uploads;
}

/** How the log was understood, and what each policy would do in it. */
export interface Understanding {
  readonly rows: number;
  readonly episodes?: number;
  /** Those that are common enough to name. */
  readonly actions: readonly string[];
  readonly actionCount: number;
  readonly sentences: readonly string[];
  /** In order, with the baseline last. They are checked one by one, so this grows. */
  readonly policies: readonly { readonly departs?: number; readonly fault?: string }[];
}

export interface Findings {
  readonly evaluation: Evaluation;
  /** The whole report. The verdicts come first, without it. */
  readonly report?: string;
  readonly learned?: { readonly policy: string; readonly isRule: boolean; readonly json: string };
}

export interface Yields {
  readonly describe: Description;
  readonly understand: Understanding;
  readonly evaluate: Findings;
  readonly improve: Findings;
  readonly details: Blob;
  readonly figures: Blob;
}

export type Order = { readonly id: number } & (
  { readonly task: keyof Yields; readonly errand: Errand } | { readonly task: 'cancel' }
);

/** Each update replaces the fields that it has. The last one of an order has `isOver`. */
export interface Update<Value> {
  readonly value?: Value;
  readonly progress?: FitProgress;
  readonly fault?: string;
  readonly isOver?: boolean;
}

export const READING_TASK = 'Reading the file';
