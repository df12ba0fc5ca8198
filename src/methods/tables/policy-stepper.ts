import type { Objective, Sign } from '../../model/objective.js';
import type { Policy } from '../../model/policy.js';
import type { Model } from '../../model/table.js';
import type { Backup } from './backups/backup.js';
import { BinaryBackup } from './backups/binary.js';
import { PlainBackup } from './backups/plain.js';
import { anyConfounderTilts, tiltedBackup } from './backups/tilted.js';
import { STATE_OFFSET } from './branches.js';
import { completed, type Confounding, isConfounded, limitsOn, NO_CONFOUNDING, steadyStep } from './problem.js';
import type { Step, Stepper } from './recursion.js';
import { type Rows, type Selection, selectionAt } from './selection.js';

/** Some rows' Q at one step, and the backup that gave it. */
export interface RowValues {
  readonly rows: Rows;
  readonly confounding: Required<Confounding>;
  readonly sign: Sign;
  readonly isTilted: boolean;
  readonly backup: Backup;
  readonly q: Float64Array;
  gap: number;
}

export type ValueRows = (rows: Rows, step: Pick<Step, 'step' | 'future'>) => RowValues;

/** Values rows step after step. The backup carries over, warm, while the rows and their confounding stay the same. */
export function rowValuer(assumed: Confounding, sign: Sign): ValueRows {
  const limits = completed(assumed);
  let latest: RowValues | undefined;
  return (rows, { step, future }) => {
    const isTilted = isConfounded(limits, step) && rows.pair.length > 0;
    if (latest?.rows !== rows || latest.isTilted !== isTilted) {
      const confounding = limitsOn(rows.table, limits);
      const backup = isTilted ? confoundedBackup(rows, sign, confounding) : new PlainBackup(rows, sign);
      latest = { rows, confounding, sign, isTilted, backup, q: new Float64Array(rows.pair.length), gap: 0 };
    }
    latest.gap = latest.backup.run(future, latest.q);
    return latest;
  };
}

function confoundedBackup(rows: Rows, sign: Sign, confounding: Required<Confounding>): Backup {
  const { method, gamma, delta } = confounding;
  if (method === 'robust-mdp' || method === 'robust-mdp-per-action') return new BinaryBackup(rows, sign, confounding);
  return tiltedBackup(rows, sign, anyConfounderTilts(rows, gamma), delta);
}

/** Values a given policy: V(x) = Σ π(a|x)·Q(x,a). */
export class PolicyStepper implements Stepper {
  steadyFrom: number;
  readonly confounding: Required<Confounding>;
  /** The actions that the policy picked itself, at the latest step. */
  chosen!: RowValues;
  private readonly valueChosen: ValueRows;
  private readonly valueLogged: ValueRows;

  constructor(
    private readonly model: Model,
    private readonly policy: Policy,
    private readonly objective: Objective,
    confounding: Confounding,
    readonly sign: Sign,
  ) {
    this.confounding = completed(confounding);
    this.steadyFrom = steadyStep(model, policy, objective, confounding);
    this.valueChosen = rowValuer(confounding, sign);
    this.valueLogged = rowValuer(NO_CONFOUNDING, sign);
  }

  scope(step: number): Selection {
    return selectionAt(this.model, this.policy, this.objective, step);
  }

  backUp(at: Step): number {
    const { values, worst } = at;
    const { chosen, logged, states, unseen, meetsNoData } = this.scope(at.step);
    this.chosen = this.valueChosen(chosen, at);
    addWeighted(this.chosen, values);
    addWeighted(this.valueLogged(logged, at), values);
    for (let index = 0; meetsNoData && index < states.length; index++) {
      values[states[index] + STATE_OFFSET] += unseen[index] * worst;
    }
    return this.chosen.gap;
  }
}

function addWeighted({ rows: { state, weight }, q }: RowValues, values: Float64Array): void {
  for (let row = 0; row < state.length; row++) values[state[row] + STATE_OFFSET] += weight[row] * q[row];
}
