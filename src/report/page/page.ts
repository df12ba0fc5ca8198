import type { Evaluation } from '../../inference/evaluation.js';
import { markup, offlinePage } from '../figures/page.js';
import { baselineName, valueMeaning } from '../words/terms.js';
import { assumptionsSection } from './assumptions.js';
import { benchmarksSection } from './benchmarks.js';
import { comparison } from './comparison.js';
import { decision, primer } from './decision.js';
import { diagnosticsSection } from './diagnostics.js';
import { withNamesIsolated } from './isolate.js';
import { policySection } from './policy.js';
import { provenanceSection } from './provenance.js';
import { REPORT_STYLE } from './style.js';

/**
 * An evaluation as one HTML file for a reviewer, with no scripts and nothing to fetch. It plots the contours and the
 * gain over the horizon if the evaluation was made with `surface`.
 */
export async function reportPage(evaluation: Evaluation): Promise<string> {
  const { verdicts } = evaluation;
  const subject = verdicts.length === 1 ? `“${verdicts[0].policy}”` : `${verdicts.length} policies`;
  const title = `${subject} against ${baselineName(evaluation)}`;
  const sections = [
    markup`<h1>${title}</h1>\n<p class="measure">Values are ${valueMeaning(evaluation)}.</p>`,
    verdicts.length > 1 && comparison(evaluation),
    verdicts.map((verdict) => decision(evaluation, verdict)),
    primer(evaluation),
    await Promise.all(verdicts.map((verdict) => policySection(evaluation, verdict))),
    benchmarksSection(evaluation),
    await diagnosticsSection(evaluation),
    assumptionsSection(evaluation),
    provenanceSection(evaluation),
  ];
  return offlinePage(title, withNamesIsolated(markup`${sections}`, evaluation), REPORT_STYLE);
}
