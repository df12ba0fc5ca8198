import type { Evaluation } from '../../inference/evaluation.js';
import type { Method } from '../../methods/method.js';
import { type FitProgress, fitProgress } from '../../model/progress.js';
import { worded } from '../../report/words/worded.js';
import { assess } from './assess.js';
import { chooseFit, requireServes } from './choose-fit.js';
import { wishOf } from './choose-method.js';
import { readEvidence } from './evidence.js';
import { type Analysis, checkAnalysis } from './options.js';
import { rerunOf, summaryOf } from './provenance.js';
import { type EvaluateOptions, withDefaults } from './settings.js';

/** Bounds each policy's value, and compares it with the baseline. Bad input rejects with an `InputError`. */
export async function evaluate<Own = object>(
  analysis: Analysis & NoInfer<Partial<Own>>,
  { method, ...options }: EvaluateOptions<Own> = {},
): Promise<Evaluation> {
  const own = method as Method | undefined;
  const checked = checkAnalysis(analysis, own);
  const wish = wishOf(checked, own);
  const settings = withDefaults(checked);
  return withProgress(options, async () => {
    const evidence = await readEvidence(settings, wish);
    const fit = await chooseFit(evidence, settings, wish);
    const data = { ...summaryOf(evidence, fit), ...rerunOf(evidence, fit, settings) };
    options.onRead?.(data);
    await requireServes(fit, settings);
    return worded({ ...(await assess(evidence, fit, settings, options)), data });
  });
}

export async function withProgress<T>({ onProgress }: EvaluateOptions, work: () => Promise<T>): Promise<T> {
  const listener = (progress: unknown): void => onProgress?.(progress as FitProgress);
  fitProgress.subscribe(listener);
  try {
    return await work();
  } finally {
    fitProgress.unsubscribe(listener);
    onProgress?.();
  }
}
