import type { Evaluation } from '../../inference/evaluation.js';
import { markup, offlinePage } from '../figures/page.js';
import { assumptionsSection } from './assumptions.js';
import { benchmarksSection } from './benchmarks.js';
import { diagnosticsSection } from './diagnostics.js';
import { policySection } from './policy.js';
import { provenanceSection } from './provenance.js';
import { REPORT_STYLE } from './style.js';
import { verdictSection } from './verdicts.js';

/**
 * An evaluation as one HTML file for a reviewer, with no scripts and nothing to fetch. It has contour plots if the
 * evaluation was made with `surface`.
 */
export async function reportPage(evaluation: Evaluation): Promise<string> {
  const { verdicts } = evaluation;
  const title =
    verdicts.length === 1
      ? `“${verdicts[0].policy}” against current practice`
      : `${verdicts.length} policies against current practice`;
  const sections = [
    markup`<h1>${title}</h1>`,
    verdictSection(evaluation),
    await Promise.all(verdicts.map((verdict) => policySection(evaluation, verdict))),
    benchmarksSection(evaluation),
    diagnosticsSection(evaluation),
    assumptionsSection(evaluation),
    provenanceSection(evaluation),
  ];
  return offlinePage(title, sections, REPORT_STYLE);
}
