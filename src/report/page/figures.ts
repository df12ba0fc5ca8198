import type { Evaluation } from '../../inference/evaluation.js';
import type { Spec } from '../figures/theme.js';
import { textOf } from '../html.js';
import { scopeText } from '../words/scope.js';
import { type Chart, specOf } from './chart.js';
import { comparisonCharts } from './comparison.js';
import { curveCharts } from './curve.js';
import { diagnosticCharts } from './diagnostics.js';
import { groupCharts } from './groups.js';
import { baselineCharts, policyCharts } from './policy.js';

export interface ReportFigure {
  /** Such as `gain`, `gain-2` for the second of several policies, or `value-baseline`. It holds no text of the user's. */
  readonly name: string;
  readonly title: string;
  readonly caption: string;
  /** Vega-Lite, with its data. */
  readonly spec: Spec;
}

/** Every plot of the report, for a paper. The title and the caption are not drawn, as a journal sets those itself. */
export function reportFigures(evaluation: Evaluation): ReportFigure[] {
  const { verdicts, diagnostics } = evaluation;
  const suffixOf = (policy: string): string => {
    const place = verdicts.findIndex((verdict) => verdict.policy === policy);
    return place < 0 ? '-baseline' : verdicts.length > 1 ? `-${place + 1}` : '';
  };
  const figuresOf = (charts: readonly Chart[], suffix: string): ReportFigure[] =>
    charts.map((own) => {
      const caption = [...own.caption, scopeText(evaluation)].map(textOf).filter(Boolean).join(' ');
      const spec = { ...specOf(own), description: `${own.title}. ${caption}` };
      return { name: own.name + suffix, title: own.title, caption, spec };
    });
  return [
    ...figuresOf(comparisonCharts(evaluation), ''),
    ...verdicts.flatMap((verdict) =>
      [policyCharts, groupCharts, curveCharts].flatMap((chartsOf) =>
        figuresOf(chartsOf(evaluation, verdict), suffixOf(verdict.policy)),
      ),
    ),
    ...figuresOf(baselineCharts(evaluation), '-baseline'),
    ...diagnostics.policies.flatMap((own) => figuresOf(diagnosticCharts(own), suffixOf(own.policy))),
  ];
}
