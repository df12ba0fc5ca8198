import type { DataSummary } from '../../inference/evaluation.js';
import type { Method } from '../../methods/method.js';
import type { FitProgress } from '../../model/progress.js';
import type { Detail } from './inspect.js';
import { type CheckedAnalysis, DEFAULTS } from './options.js';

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

/** An analysis with its defaults filled in, and Γ and Δ in order. */
export type Settings = CheckedAnalysis & Omit<typeof DEFAULTS, 'holdout'>;

export function withDefaults(analysis: CheckedAnalysis): Settings {
  const given = Object.entries(analysis).filter(([, value]) => value !== undefined);
  const { holdout: _, ...settings } = { ...DEFAULTS, ...(Object.fromEntries(given) as Settings) };
  const ascending = (values: readonly number[]): number[] => [...new Set(values)].sort((a, b) => a - b);
  return { ...settings, gamma: ascending(settings.gamma), delta: ascending(settings.delta) };
}

export function isMinimising({ minimise, minimize }: Settings): boolean {
  return Boolean(minimise || minimize);
}
