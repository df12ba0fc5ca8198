import type { Verification } from '../../methods/diagnosis.js';
import { type Evaluation, type Finding, NO_REMEDY } from '../../inference/evaluation.js';
import { type Markup, markup } from '../figures/page.js';
import { groupBy } from '../figures/rows.js';

/** Every finding with its remedy: those on the log, then each policy's, with warnings first. */
export function diagnosticsSection({ diagnostics, verification }: Evaluation): Markup {
  const groups = [...groupBy(diagnostics.findings, ({ policy }) => policy)].map(([policy, findings]) => {
    const items = findings.toSorted((a, b) => Number(b.warning) - Number(a.warning)).map(findingItem);
    return markup`\n<h3>${policy ?? 'The log'}</h3>\n<ul>${items}</ul>`;
  });
  return markup`\n<section id="diagnostics">\n<h2>Diagnostics</h2>${groups}${verification && verificationNote(verification)}\n</section>`;
}

function findingItem({ warning, text, remedy }: Finding): Markup {
  const advice = remedy !== NO_REMEDY && markup` <span class="remedy">${remedy}</span>`;
  return warning
    ? markup`\n<li class="warning"><strong>Warning.</strong> ${text}${advice}</li>`
    : markup`\n<li>${text}${advice}</li>`;
}

function verificationNote({ backups, largestDifference, largestViolation, passed }: Verification): Markup {
  const largest = Math.max(largestDifference, largestViolation).toExponential(1);
  const result =
    backups === 0
      ? 'No step of this calculation could be given to GLPK, an independent solver.'
      : `GLPK, an independent solver, repeated ${backups} steps of the calculation and ${passed ? 'agrees' : 'disagrees'}. The largest discrepancy is ${largest}.`;
  return markup`\n<h3>The arithmetic</h3>\n<p>${result}</p>`;
}
