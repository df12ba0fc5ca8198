import type { Evaluation } from '../../inference/evaluation.js';
import { htmlDocument, Markup, markup } from '../html.js';
import { baselineName, valueMeaning } from '../words/terms.js';
import { assumptionsSection } from './assumptions.js';
import { benchmarksSection } from './benchmarks.js';
import { comparison } from './comparison.js';
import { covariatesSection } from './covariates.js';
import { curveSection } from './curve.js';
import { decision, primer } from './decision.js';
import { diagnosticsSection } from './diagnostics.js';
import { groupsSection } from './groups.js';
import { baselineSection, policySection } from './policy.js';
import { provenanceSection } from './provenance.js';
import { REPORT_STYLE } from './style.js';
import { inPageUnits } from './values.js';

/**
 * An evaluation as one HTML file for a reviewer, with no scripts and nothing to fetch. It plots the contours and the
 * gain over the horizon if the evaluation was made with `surface`.
 */
export function reportPage(result: Evaluation): Promise<string> {
  return reportLedBy(result);
}

/** The same with `lead` under the title. */
export async function reportLedBy(result: Evaluation, lead?: Markup): Promise<string> {
  const evaluation = inPageUnits(result);
  const { verdicts } = evaluation;
  const subject = verdicts.length === 1 ? `“${verdicts[0].policy}”` : `${verdicts.length} policies`;
  const title = `${subject} against ${baselineName(evaluation)}${evaluation.among ? `, where ${evaluation.among.condition}` : ''}`;
  const sections = [
    markup`<h1>${title}</h1>\n<p class="measure">Values are ${valueMeaning(evaluation)}.</p>`,
    lead,
    verdicts.length > 1 && (await comparison(evaluation)),
    verdicts.map((verdict) => decision(evaluation, verdict)),
    primer(evaluation),
    await Promise.all(
      verdicts.flatMap((verdict) => [groupsSection, curveSection, policySection].map((of) => of(evaluation, verdict))),
    ),
    await baselineSection(evaluation),
    benchmarksSection(evaluation),
    await diagnosticsSection(evaluation),
    covariatesSection(evaluation),
    assumptionsSection(evaluation),
    provenanceSection(evaluation),
  ];
  return htmlDocument(title, REPORT_STYLE, withNamesIsolated(markup`${sections}`, evaluation));
}

/** The blocks of the scripts that run right to left, and the controls that change direction. */
const TURNING = String.raw`[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}\p{Bidi_Control}]`;

/** Wraps each right-to-left name in `<bdi>`, or it would carry off the numbers and punctuation beside it. */
function withNamesIsolated(page: Markup, evaluation: Evaluation): Markup {
  const turns = new RegExp(TURNING, 'u');
  const names = namesIn(evaluation)
    .filter((name) => turns.test(name))
    .sort((a, b) => b.length - a.length)
    .map((name) => markup`${name}`.source.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  // Other such text, as in a rule or the account of the data, is isolated a phrase at a time.
  const pattern = new RegExp([...names, `${TURNING}+(?: ${TURNING}+)*`].join('|'), 'gu');
  return new Markup(page.source.replaceAll(/>[^<]+/g, (text) => text.replaceAll(pattern, '<bdi>$&</bdi>')));
}

function namesIn({ outcome, baseline, verdicts, groups = [], benchmarks, diagnostics, data }: Evaluation): string[] {
  return [
    outcome.name,
    baseline,
    ...verdicts.map(({ policy }) => policy),
    ...verdicts.flatMap(({ changes }) => changes?.commonest ?? []).flatMap(({ state, action }) => [state, action]),
    ...groups.flatMap(({ by, level }) => [by, level]),
    ...benchmarks.map(({ column }) => column),
    ...diagnostics.policies.flatMap(({ drivers }) => drivers.map(({ state }) => state)),
    ...diagnostics.policies.flatMap(({ balance = [] }) => balance.map(({ covariate }) => covariate)),
    ...[...data.files, ...(data.covariates ?? [])].map(({ name }) => name),
  ].filter((name) => name !== undefined);
}
