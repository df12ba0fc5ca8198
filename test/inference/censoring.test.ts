import test from 'ava';
import { mean, range } from 'd3-array';

import { decisions, Draws } from '../../bench/coverage/draws.js';
import { censoringHazard } from '../../src/inference/censoring/hazard.js';
import { logFromRows } from '../../src/input/log.js';
import { CENSORED } from '../../src/model/episodes.js';
import { near } from '../support/models.js';

test('censoring that rises with x under one action, and falls under the other, is fitted so', async (t) => {
  const slopes = [];
  for (const seed of range(5)) {
    const draw = new Draws(['opposite censoring', seed]);
    const rows = decisions(1500, () => ({ x: draw.normal(), action: draw.coin(0.5), reward: 0 }));
    const signed = rows.map(({ x, action }) => (action ? 1 : -1) * Number(x));
    const time = Float64Array.from(signed, (own) => -Math.log(draw.uniform()) / (0.3 * Math.exp(0.4 * own)));
    const { episodes } = await logFromRows(rows, { covariates: ['x'] });
    const order = Int32Array.from(time.keys()).sort((a, b) => time[a] - time[b]);
    const { ends, hazard } = censoringHazard(
      { episodes: { ...episodes, next: episodes.next.fill(CENSORED) }, time },
      order,
      1,
    );
    slopes.push(mean(signed, (own, at) => own * Math.log(hazard[at * ends.length] / mean(hazard))));
  }
  // 400 censorings give each slope a standard error of 0.05, and their mean 0.023. This allows four.
  near(t, mean(slopes), 0.4, 0.09);
});
