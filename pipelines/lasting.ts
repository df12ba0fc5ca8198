import { lastingFigure } from '../src/report/figures/paper.js';
import { aggregate, combine, estimate, factRows, grid, simulate } from '../src/stages/index.js';
import { lastingGamma, prognosisWorlds } from './prognosis.js';
import { confounded, paperFigure } from './shared.js';

const GAMMAS = Array.from({ length: 31 }, (_, i) => (20 + i) / 20);

export const lasting = paperFigure({
  name: 'lasting',
  rows: combine({
    bounds: confounded(prognosisWorlds).pipe(
      simulate({ episodes: Infinity, persistent: true }),
      estimate(grid({ estimator: ['lasting', 'any-confounder'], gamma: GAMMAS })),
      aggregate(),
    ),
    facts: confounded(prognosisWorlds).pipe(factRows()),
  }),
  caption:
    'Not in the paper. Lower and upper bounds on survival under “always treat”, with infinite data and no limit on ' +
    'Δ. The treatment does nothing: a good prognosis, which lasts the episode, makes both treatment and survival ' +
    'likelier. The recorded process is Markov, so the Markov test passes. At the true Γ the lasting bounds hold the ' +
    'true value and the fresh ones miss it. With a delayed outcome the fresh bounds have no width at any Γ.',
  spec: (rows) => lastingFigure(rows, new Map(prognosisWorlds.map((world) => [world.name, lastingGamma(world)]))),
});
