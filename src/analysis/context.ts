import type { DataSummary } from '../inference/evaluation.js';
import type { InputFile } from '../input/formats/file.js';
import type { Method } from '../methods/method.js';
import { type FitProgress, withProgress } from '../model/progress.js';
import type { Platform } from './platform.js';
import type { Session } from './session.js';

/** The bounds for an episode that starts in one state, or for one logged episode. */
export type Detail = Readonly<Record<string, string | number>>;

/** The rows of `--details`, computed as they are read. */
export interface DetailStream {
  readonly columns: readonly string[];
  readonly batches: AsyncIterable<Detail[]>;
}

/** What a library call can say that a file cannot. */
export interface EvaluateOptions<Own = object> {
  /** Files in memory, which the analysis refers to by their names. */
  readonly files?: readonly InputFile[];
  /** Keeps what was read from `files`, and every fit and bound, for the next call. */
  readonly session?: Session;
  /** Stops the work, once the fit or bound in hand is done. The call rejects with its reason. */
  readonly signal?: AbortSignal;
  /** A method of your own, in place of the built-in ones. Its own parameters are options of the analysis. */
  readonly method?: Method<unknown, Own>;
  /** Threads for a large job; by default one for each core. */
  readonly workers?: number;
  /** Leave out each verdict's `frontier` and `changes`, which saves time. */
  readonly brief?: boolean;
  /** Leave out what the terminal's summary does not show: `drivers`, the intervals of `fresh`, and a part's bounds above Γ = 1. */
  readonly summaryOnly?: boolean;
  /** Also compute each verdict's `surface` and `overHorizon`, which the report plots. */
  readonly surface?: boolean;
  /** Called once the data are read, before the bounds are computed. */
  readonly onRead?: (data: DataSummary) => void;
  /** Called as a long fit or a grid of bounds goes on, and with nothing once all is done. */
  readonly onProgress?: (progress?: FitProgress) => void;
  /** Called with each state's bounds or, for a regression, each episode's, all at once. */
  readonly onDetails?: (rows: Detail[]) => void;
  /** The same for a large log. The stream may be read after the call has returned. */
  readonly onDetailStream?: (details: DetailStream) => void;
}

/** Who is asking, and where. */
export interface Context {
  readonly options: Omit<EvaluateOptions, 'method'>;
  readonly platform: Platform;
}

/** Runs `work` with the caller's progress and cancellation. */
export async function watched<T>({ options: { onProgress, signal } }: Context, work: () => Promise<T>): Promise<T> {
  signal?.throwIfAborted();
  try {
    return await withProgress(onProgress, work);
  } finally {
    // Whatever came of work that was stopped, be it a result or a file that seems cut short, is not wanted.
    signal?.throwIfAborted();
  }
}
