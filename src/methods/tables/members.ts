// A group that reads the action, such as the treated. Its members' first actions take the place of the propensities, so a
// member who took the policy's action keeps the logged law, and any other gets the tilted one.
import { powerBetween } from '../../model/policy.js';
import { findPair, type OutcomeTable, tableFrom } from '../../model/table.js';
import { episodeWeights } from '../../model/tabulate.js';
import type { Sample } from '../method.js';
import { requireNoLoggedPropensities } from './selection.js';

/** The members' weight in each state, and the first step's table. `includes` is by state and then action. */
export function firstDecisions(sample: Sample, includes: Uint8Array): { start: Float64Array; first: OutcomeTable } {
  const { stateCount, actionCount, tables } = sample.model;
  const [table] = tables;
  requireNoLoggedPropensities(table);
  const weight = firstRows(sample);
  const [start, propensity] = [new Float64Array(stateCount), table.propensity.slice()];
  for (let state = 0; state < stateCount; state++) {
    const [from, to] = [table.stateStart[state], table.stateStart[state + 1]];
    for (let pair = from; pair < to; pair++)
      start[state] += weight[pair] *= includes[state * actionCount + table.action[pair]];
    for (let pair = from; start[state] > 0 && pair < to; pair++) propensity[pair] = weight[pair] / start[state];
  }
  const gammaPower = powerBetween(actionCount);
  return { start, first: tableFrom(table, { propensity, weight, gammaPower, isOfMembers: true }) };
}

/** The weight of the episodes that begin with each pair. A table of counts takes its propensities for that. */
function firstRows({ episodes, counts, model }: Sample): Float64Array {
  const [table] = model.tables;
  const weight = new Float64Array(table.action.length);
  if (!episodes) {
    model.start.forEach((chance, state) => {
      for (let pair = table.stateStart[state]; pair < table.stateStart[state + 1]; pair++)
        weight[pair] = chance * table.propensity[pair];
    });
    return weight;
  }
  const { state, action, episodeStart } = episodes;
  episodeWeights(episodes, counts).forEach((own, episode) => {
    if (own > 0) weight[findPair(table, state[episodeStart[episode]], action[episodeStart[episode]])] += own;
  });
  return weight;
}
