import type { Policy } from '../../model/policy.js';
import type { Model } from '../../model/table.js';
import type { Backup } from './backups/backup.js';
import { chooseBackup, completed } from './backups/choose.js';
import { PlainBackup } from './backups/plain.js';
import type { Objective, Sign } from '../../model/objective.js';
import { type Confounding, NO_CONFOUNDING } from './problem.js';
import type { Step, Stepper } from './recursion.js';
import { STATE_OFFSET } from './branches.js';
import { type Rows, type Selection, selectionAt } from './selection.js';

/** The backups of the step in hand. They carry over, warm, while the table and the rule stay the same. */
export interface StepBackups {
  readonly selection: Selection;
  readonly isConfounded: boolean;
  readonly chosen: Backup;
  readonly logged: Backup;
  /** Q for the chosen rows, and for the logged ones. */
  readonly q: Float64Array;
  readonly loggedQ: Float64Array;
}

/** Values a given policy: V(x) = Σ π(a|x)·Q(x,a). */
export class PolicyStepper implements Stepper {
  readonly steadyFrom: number;
  readonly confounding: Required<Confounding>;
  current?: StepBackups;

  constructor(
    private readonly model: Model,
    private readonly policy: Policy,
    private readonly objective: Objective,
    confounding: Confounding,
    readonly sign: Sign,
  ) {
    this.confounding = completed(confounding);
    const { confoundedSteps } = this.confounding;
    this.steadyFrom = Math.max(policy.rules.length - 1, confoundedSteps < objective.horizon ? confoundedSteps : 0);
  }

  scope(step: number): Selection {
    return selectionAt(this.model, this.policy, this.objective, step);
  }

  backUp({ step, future, values, worst }: Step): number {
    const { selection, chosen, logged, q, loggedQ } = this.backupsAt(step);
    const gap = chosen.run(future, q);
    logged.run(future, loggedQ);
    addWeighted(selection.chosen, q, values);
    addWeighted(selection.logged, loggedQ, values);
    const { states, unseen, meetsNoData } = selection;
    for (let index = 0; meetsNoData && index < states.length; index++) {
      values[states[index] + STATE_OFFSET] += unseen[index] * worst;
    }
    return gap;
  }

  private backupsAt(step: number): StepBackups {
    const { sign, confounding, current } = this;
    const selection = this.scope(step);
    const isConfounded = step < confounding.confoundedSteps;
    if (current?.selection === selection && current.isConfounded === isConfounded) return current;
    const assumed = isConfounded ? confounding : completed(NO_CONFOUNDING);
    return (this.current = {
      selection,
      isConfounded,
      chosen: chooseBackup(selection.chosen, sign, assumed),
      logged: new PlainBackup(selection.logged, sign),
      q: new Float64Array(selection.chosen.pair.length),
      loggedQ: new Float64Array(selection.logged.pair.length),
    });
  }
}

function addWeighted({ state, weight }: Rows, q: Float64Array, values: Float64Array): void {
  for (let row = 0; row < state.length; row++) values[state[row] + STATE_OFFSET] += weight[row] * q[row];
}
