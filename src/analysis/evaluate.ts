import type { Evaluation } from '../inference/evaluation.js';
import type { Method } from '../methods/method.js';
import { withProgress } from '../model/progress.js';
import { worded } from '../report/words/worded.js';
import { assess } from './assess.js';
import { chooseFit, requireServes } from './choose-fit.js';
import { wishOf } from './choose-method.js';
import { readEvidence } from './evidence.js';
import type { EvaluateOptions } from './inquiry.js';
import { type Analysis, checkAnalysis, withDefaults } from './options.js';
import { rerunOf, summaryOf } from './provenance.js';

/** Bounds each policy's value, and compares it with the baseline. Bad input rejects with an `InputError`. */
export async function evaluate<Own = object>(
  analysis: Analysis & NoInfer<Partial<Own>>,
  { method, ...options }: EvaluateOptions<Own> = {},
): Promise<Evaluation> {
  const own = method as Method | undefined;
  const checked = checkAnalysis(analysis, own);
  const wish = wishOf(checked, own);
  const settings = withDefaults(checked);
  return withProgress(options.onProgress, async () => {
    const evidence = await readEvidence(settings, wish);
    const inquiry = { ...evidence, ...(await chooseFit(evidence, settings, wish)), settings, options };
    const data = { ...summaryOf(inquiry), ...rerunOf(inquiry) };
    options.onRead?.(data);
    await requireServes(inquiry);
    return worded({ ...(await assess(inquiry)), data });
  });
}
