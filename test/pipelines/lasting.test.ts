import test from 'ava';

import { lastingGamma, prognosisWorlds } from '../../pipelines/prognosis.js';
import { trueValue } from '../../src/environments/truth.js';
import { makeEnvironment } from '../../src/environments/spec.js';
import { populationModel } from '../../src/environments/population.js';
import { confoundEnvironment } from '../../src/environments/transformations.js';
import { bounds } from '../../src/methods/tables/bounds.js';
import { stationaryPolicy } from '../../src/model/policy.js';
import { lastingBounds } from '../support/lasting.js';
import { near } from '../support/models.js';

test('in each world of the figure, at the true Γ, the lasting bounds hold the truth and the fresh ones miss it', (t) => {
  for (const world of prognosisWorlds) {
    const objective = confoundEnvironment(makeEnvironment(world));
    const model = populationModel(objective, { persistent: true });
    const [policy, gamma] = [stationaryPolicy(objective.evaluation), lastingGamma(world)];
    const truth = trueValue(objective, { persistent: true });
    const [lower, upper] = lastingBounds(model, { policy, objective, gamma });
    t.true(lower <= truth && truth <= upper, world.name);
    t.true(bounds(model, policy, objective, { gamma }).lower > truth + 0.02, world.name);
  }
  near(t, lastingGamma(prognosisWorlds[0]), 1.5);
});
