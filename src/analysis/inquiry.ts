import type { DataSummary } from '../inference/evaluation.js';
import type { Method } from '../methods/method.js';
import type { FitProgress } from '../model/progress.js';
import type { ChosenFit } from './choose-fit.js';
import type { Evidence } from './evidence.js';
import type { Settings } from './options.js';

/** The bounds for an episode that starts in one state, or for one logged episode. */
export type Detail = Readonly<Record<string, string | number>>;

/** What a library call can say that a file cannot. */
export interface EvaluateOptions<Own = object> {
  /** A method of your own, in place of the built-in ones. Its own parameters are options of the analysis. */
  readonly method?: Method<unknown, Own>;
  /** Threads for a large job; by default one for each core. */
  readonly workers?: number;
  /** Leave out each verdict's `frontier` and `changes`, which saves time. */
  readonly brief?: boolean;
  /** Leave out `drivers` and the intervals of each row's `fresh`, which the terminal's summary does not show. */
  readonly summaryOnly?: boolean;
  /** Also compute each verdict's `surface` and `overHorizon`, which the report plots. */
  readonly surface?: boolean;
  /** Called once the data are read, before the bounds are computed. */
  readonly onRead?: (data: DataSummary) => void;
  /** Called as a long fit goes on, and with nothing once all is done. */
  readonly onProgress?: (progress?: FitProgress) => void;
  /** Called with each state's bounds or, for a regression, each episode's. */
  readonly onDetails?: (rows: Detail[]) => void;
}

/** All that is settled before any bound is computed: what was read, how it is fitted, and what is asked of it. */
export interface Inquiry extends Evidence, ChosenFit {
  readonly settings: Settings;
  readonly options: Omit<EvaluateOptions, 'method'>;
}
