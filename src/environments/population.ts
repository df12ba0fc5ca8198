import { END } from '../model/episodes.js';
import type { Model } from '../model/table.js';
import { tabulateWeighted } from '../model/tabulate.js';
import { type Happening, jointLaw, rowsOf } from './joint.js';
import type { ConfoundedEnvironment } from './mdp.js';

/** What an infinite log with its steps pooled would identify. */
export function populationModel(environment: ConfoundedEnvironment, { persistent = false } = {}): Model {
  const happenings = jointLaw(environment).flat();
  const visits = persistent ? visitsByLevel(environment, happenings) : undefined;
  const rows = {
    stateCount: environment.start.length,
    actionCount: environment.rewards[0].length,
    ...rowsOf(happenings),
  };
  const weight = Float64Array.from(happenings, ({ chance, level, state }) => chance * (visits?.[level][state] ?? 1));
  return tabulateWeighted(rows, weight, Float64Array.from(environment.start));
}

/** A level that lasts also decides which states are visited, so the log mixes the levels unevenly. */
function visitsByLevel({ levels, start, horizon }: ConfoundedEnvironment, happenings: Happening[]): number[][] {
  const visits = levels.map(() => start.map(() => 0));
  let present = levels.map(() => [...start]);
  for (let step = 0; step < horizon; step++) {
    const following = levels.map(() => start.map(() => 0));
    for (const { level, state, next, chance } of happenings) {
      const flow = (present[level][state] * chance) / levels[level].prior;
      visits[level][state] += flow;
      if (next !== END) following[level][next] += flow;
    }
    present = following;
  }
  return visits;
}
