import type { Evaluation } from '../inference/evaluation.js';
import type { Method } from '../methods/method.js';
import { worded } from '../report/words/worded.js';
import { assess } from './assess.js';
import { requireServes } from './choose-fit.js';
import { methodRequest } from './choose-method.js';
import { type EvaluateOptions, watched } from './context.js';
import { sendDetails } from './details.js';
import { inquiriesOf } from './inquiry.js';
import { mergeEvaluations } from './merge.js';
import { type Analysis, checkAnalysis, withDefaults } from './options.js';
import type { Platform } from './platform.js';
import { rerunOf, summaryOf } from './provenance.js';

/** Bounds each policy's value, and compares it with the baseline. Bad input rejects with an `InputError`. */
export type EvaluateCall = <Own = object>(
  analysis: Analysis & NoInfer<Partial<Own>>,
  options?: EvaluateOptions<Own>,
) => Promise<Evaluation>;

export function evaluateOn(platform: Platform): EvaluateCall {
  return async (analysis, { method, ...options } = {}) => {
    const own = method as Method | undefined;
    const checked = checkAnalysis(analysis, own);
    const request = methodRequest(checked, own);
    const context = { options, platform };
    return watched(context, async () => {
      const inquiries = await inquiriesOf(withDefaults(checked), request, context);
      const data = { ...summaryOf(inquiries), ...rerunOf(inquiries[0]) };
      options.onRead?.(data);
      for (const inquiry of inquiries) await requireServes(inquiry);
      const parts: Evaluation[] = [];
      for (const inquiry of inquiries) parts.push(worded({ ...(await assess(inquiry)), data }));
      await sendDetails(inquiries);
      return mergeEvaluations(parts, inquiries[0].everyPolicy);
    });
  };
}
