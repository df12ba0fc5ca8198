import { existsSync } from 'node:fs';

import { openFile } from '../src/commands/open-file.js';
import { readTable } from '../src/input/table.js';
import { lastingBound } from '../src/methods/lasting/bound.js';
import { bound } from '../src/methods/tables/bounds.js';
import { NO_CONFOUNDING } from '../src/methods/tables/problem.js';
import { decisionRule } from '../src/model/policy.js';
import { SEPSIS } from './kernels.js';
import { sideBySide, targetRow } from './measure.js';

/** Whole recursions on ICU-Sepsis, whose outcome is survival, so that set-up is charged to the steps too. */
export async function* lastingTargets(): AsyncGenerator<string[]> {
  if (!existsSync(SEPSIS)) return yield ['ICU-Sepsis: skipped, as ../shared/data is absent', '', '', '', '', ''];
  const { model } = await readTable(openFile(`${SEPSIS}transitions.csv`), openFile(`${SEPSIS}initial.csv`));
  const [{ stateStart, action }] = model.tables;
  const objective = { horizon: 50, discount: 1 };
  for (const [name, most] of [
    ['every action', Infinity],
    ['one action', 1],
  ] as const) {
    const rule = decisionRule(model.stateCount, (state) => {
      const seen = [...action.subarray(stateStart[state], stateStart[state + 1])].slice(0, most);
      return seen.map((choice) => [choice, 1 / seen.length] as const);
    });
    const policy = { rules: [rule] };
    const pairing = await sideBySide(
      () => lastingBound(model, { policy, objective, gamma: 1.05, delta: 2, side: 'lower' }),
      () => bound(model, policy, objective, NO_CONFOUNDING, 'lower'),
    );
    yield targetRow(
      `Lasting step on ICU-Sepsis with ${name} in each state, against FQE`,
      pairing,
      2,
      objective.horizon,
    );
  }
}
