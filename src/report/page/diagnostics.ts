import { type Evaluation, type Finding, NO_REMEDY, type PolicyDiagnostics } from '../../inference/evaluation.js';
import { stepAxis } from '../figures/axes.js';
import type { Strip } from '../figures/strip-spec.js';
import { DISTINCT } from '../figures/theme.js';
import { type Content, type Markup, markup } from '../html.js';
import { BALANCED } from '../words/findings.js';
import { verificationText } from '../words/sentence.js';
import { chart, type Chart, drawnTogether } from './chart.js';
import { table, tracer, warningItem } from './parts.js';
import { unitsOf } from './values.js';

const COVARIATES_SHOWN = 15;

/** Every finding with its remedy: those on the log, then each policy's with its plots. */
export async function diagnosticsSection(evaluation: Evaluation): Promise<Markup> {
  const { diagnostics, verification } = evaluation;
  const findingsOn = (policy?: string): Content => {
    const items = diagnostics.findings
      .filter((finding) => finding.policy === policy)
      .sort((a, b) => Number(b.warning) - Number(a.warning))
      .map(findingItem);
    return items.length > 0 && markup`\n<h3>${policy ?? 'The log'}</h3>\n<ul>${items}</ul>`;
  };
  const policies = diagnostics.policies.map(async (own) => [
    findingsOn(own.policy),
    await drawnTogether(diagnosticCharts(own)),
  ]);
  const parts = [
    findingsOn(),
    await Promise.all(policies),
    estimatorsTable(evaluation),
    verification && markup`\n<h3>The arithmetic</h3>\n<p>${verificationText(verification)}</p>`,
  ];
  return markup`\n<section id="diagnostics">\n<h2>Diagnostics</h2>${parts}\n</section>`;
}

function findingItem({ warning, text, remedy }: Finding): Markup {
  const advice = remedy !== NO_REMEDY && markup` <span class="remedy">${remedy}</span>`;
  return warning ? warningItem([text, advice]) : markup`\n<li>${text}${advice}</li>`;
}

export function diagnosticCharts(own: PolicyDiagnostics): Chart[] {
  return [overlapFigure(own), balanceFigure(own)].filter((found) => found !== false);
}

function overlapFigure({ policy, overlap = [] }: PolicyDiagnostics): Chart | false {
  if (overlap.length === 0) return false;
  const title = `Overlap for ${policy}`;
  const caption = 'The logged episodes, and as how many they count once weighted to follow the policy.';
  const logged = overlap.map(({ episodes }) => ({ lower: 0, upper: episodes }));
  const effective = overlap.map((step) => ({ lower: 0, upper: step.effective }));
  if (overlap.length === 1) {
    const bars = Object.entries({ logged, effective }).map(([label, [range]]): Strip => ({
      label,
      colour: DISTINCT[0],
      strokes: [{ kind: 'wide', ...range }],
    }));
    return chart('overlap', title, { axis: 'Episodes', rows: bars, rules: [0] }, caption);
  }
  const decisions = overlap.map(({ step }) => step + 1);
  const { line, band } = tracer(decisions);
  const curves = [band(effective), line('logged', logged, 'upper', 'dashed'), line('effective', effective, 'upper')];
  return chart('overlap', title, { x: stepAxis('Decision', decisions), y: 'Episodes', curves }, caption);
}

function balanceFigure({ policy, balance = [] }: PolicyDiagnostics): Chart | false {
  if (balance.length === 0) return false;
  const size = ({ before, after }: (typeof balance)[number]): number => Math.max(Math.abs(before), Math.abs(after));
  const strips = balance
    .toSorted((a, b) => size(b) - size(a))
    .slice(0, COVARIATES_SHOWN)
    .map(({ covariate, before, after }): Strip => ({
      label: covariate,
      colour: DISTINCT[0],
      strokes: [
        { kind: 'ring', lower: before, upper: before },
        { kind: 'dot', lower: after, upper: after },
      ],
    }));
  return chart(
    'balance',
    `Balance for ${policy}`,
    { axis: 'Standard deviations', rows: strips, rules: [-BALANCED, BALANCED] },
    'How the rows that follow the policy differ from all rows, before weighting (rings) and after (dots).',
    'Between the lines is well balanced.',
    balance.length > strips.length && `These are the ${strips.length} least balanced of ${balance.length}.`,
  );
}

function estimatorsTable(evaluation: Evaluation): Content {
  const { value } = unitsOf(evaluation);
  const rows = evaluation.diagnostics.policies.flatMap(({ policy, estimators }) =>
    estimators ? [{ policy, ...estimators }] : [],
  );
  return (
    rows.length > 0 &&
    table('Three estimators, if nothing was hidden', rows, [
      ['Policy', ({ policy }) => policy],
      ['Plain regression', ({ regression }) => value(regression)],
      ['Inverse weighting', ({ weighted }) => value(weighted)],
      ['Doubly robust', ({ doublyRobust }) => value(doublyRobust)],
    ])
  );
}
