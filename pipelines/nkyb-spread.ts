import { spreadFigure } from '../src/report/figures/paper.js';
import { bootstrap, estimate } from '../src/stages/index.js';
import { pipeline } from '../src/stages/pipeline.js';
import { againstNkyb } from './parts/cells.js';
import { distributions } from './parts/distributions.js';
import { logs, REPLICATES } from './parts/sources.js';

export const nkybSpread = pipeline({
  name: 'nkyb-spread',
  rows: logs.pipe(bootstrap({ replicates: REPLICATES }), estimate(againstNkyb([2, 4, 10])), distributions()),
  figures: {
    'nkyb-spread': {
      caption:
        `Appendix C.2. Lower bounds on ${REPLICATES} bootstrap replicates of one log: a box holds the middle half, its ` +
        'whiskers 95%, and dots the rest. NKYB multiplies importance ratios along an episode, so its spread grows ' +
        'with the horizon. A value above the nominal one cannot be a valid lower bound.',
      spec: spreadFigure,
    },
  },
});
