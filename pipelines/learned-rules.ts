import { map } from 'rxjs';

import { compute } from '../src/engine/engine.js';
import { exported } from '../src/engine/modules.js';
import { task } from '../src/engine/task.js';
import { plotSpec } from '../src/report/figures/plot.js';
import { DOT_SIZE } from '../src/report/figures/marks.js';
import { DASHED, DISTINCT, type Spec } from '../src/report/figures/theme.js';
import { finished } from '../src/stages/index.js';
import { pipeline } from '../src/stages/pipeline.js';
import type { RuleAndTruth } from './harmful-rule.js';
import { rounded } from './shared.js';

const WORLD = { episodes: 6000, trueGamma: 2 };
const GAMMAS = [1, 1.1, 1.25, 1.5, 2, 2.5, 3, 4, 5];

const learned = task<RuleAndTruth[]>({
  stage: 'improve',
  fn: exported(new URL('harmful-rule.js', import.meta.url)),
  params: { ...WORLD, gammas: GAMMAS },
});

function learnedRulesFigure(rows: readonly RuleAndTruth[]): Spec {
  const series = [
    { label: 'True gain', colour: DISTINCT[0], dotSize: DOT_SIZE },
    { label: 'Gain certified, at least', colour: DISTINCT[1], dash: DASHED },
    { label: 'Treated', colour: DISTINCT[2], dotSize: DOT_SIZE },
    { label: 'Left as logged', colour: DISTINCT[3], dotSize: DOT_SIZE },
  ];
  const curves = (['trueGain', 'certifiedGain', 'treated', 'asLogged'] as const).map((name, at) => ({
    series: series[at].label,
    points: rows.map((row) => ({ x: row.gamma, y: +row[name].toFixed(4) })),
  }));
  const shared = {
    x: { title: 'Γ given to improve', scale: 'log', ticks: [1, 1.5, 2, 3, 5] },
    threshold: { label: `true Γ = ${WORLD.trueGamma}`, value: WORLD.trueGamma },
  } as const;
  const panels = [
    {
      ...shared,
      title: 'What the rule gains',
      y: 'Gain over current practice',
      curves: curves.slice(0, 2),
      references: [{ label: 'none', value: 0 }],
    },
    { ...shared, title: 'What the rule does', y: 'Share of people', curves: curves.slice(2) },
  ];
  return plotSpec({ panels, series, legend: {} });
}

export const learnedRules = pipeline({
  name: 'learned-rules',
  rows: compute(learned).pipe(map(finished)),
  tables: { 'learned-rules': (rows) => rounded(rows, 4) },
  captions: {
    'learned-rules': 'The rule that improve writes at each Γ, the gain that it certifies, and the true gain.',
  },
  figures: {
    'learned-rules': {
      caption:
        'Not in the paper. The rule that improve learns from one log of 6,000 decisions, at each Γ. Treatment helps ' +
        'the young and harms the old, but a hidden factor of Γ = 2 makes it seem to help everybody. The rule learned ' +
        'at Γ = 1 is certified, and does harm. From the true Γ up, the certified gain is real, and the rule leaves ' +
        'more and more as logged.',
      spec: learnedRulesFigure,
    },
  },
});
