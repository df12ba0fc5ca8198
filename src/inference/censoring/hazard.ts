// How the hazard of being censored depends on the action, on what was recorded and on time.
import { bisectLeft, bisectRight, range } from 'd3-array';

import { categoryColumn, type CodedColumn, columnAt, numericColumn } from '../../learners/columns.js';
import { examplesAt } from '../../learners/examples.js';
import { fitClasses, oddsOf } from '../../learners/logistic.js';
import { commonestLevels } from '../../methods/history.js';
import type { Feature } from '../../model/episodes.js';
import { gathered, indices } from '../../model/sort.js';
import { indicatorOf } from '../../model/strata.js';
import { isCensoredBefore, type Subjects } from './subjects.js';

/** For subject i and interval k, at `i * ends.length + k`, the hazard of censoring integrated over the interval. */
export interface CensoringHazard {
  /** The last censoring time of each interval. */
  readonly ends: readonly number[];
  readonly hazard: Float32Array;
}

const MOST_INTERVALS = 8;
const CENSORED_PER_INTERVAL = 40;
/** Each block of subjects has its own model. Nothing corrects a model's error on subjects that it has not seen. */
const BLOCK_SUBJECTS = 40_000;
const CHECK_EVERY = 4;

/** Pooled logistic regression, on intervals that hold equal numbers of censorings. `order` is by time. */
export function censoringHazard(subjects: Subjects, order: Int32Array, horizon: number): CensoringHazard {
  const censorings = gathered(
    subjects.time,
    order.filter((subject) => isCensoredBefore(subjects, subject, horizon)),
  );
  const count = Math.min(MOST_INTERVALS, Math.ceil(censorings.length / CENSORED_PER_INTERVAL));
  const ends = [...new Set(range(1, count + 1).map((k) => censorings[Math.ceil((k * censorings.length) / count) - 1]))];
  const hazard = new Float32Array(order.length * ends.length);
  const blocks = Math.ceil(order.length / BLOCK_SUBJECTS);
  for (let block = 0; block < blocks; block++) {
    const members = order.filter((_, rank) => rank % blocks === block);
    const scores = fitBlock(subjects, members, { ends, censorings, horizon });
    scores.forEach((score, row) => {
      hazard[members[Math.floor(row / ends.length)] * ends.length + (row % ends.length)] = Math.log1p(oddsOf(score));
    });
  }
  return { ends, hazard };
}

/** The log odds of censoring for each member in each interval, also in those that it did not reach. */
function fitBlock(
  subjects: Subjects,
  members: Int32Array,
  { ends, censorings, horizon }: { ends: readonly number[]; censorings: Float64Array; horizon: number },
): Float64Array {
  const { episodes, time } = subjects;
  const rows = indices(members.length * ends.length);
  const member = rows.map((row) => Math.floor(row / ends.length));
  const interval = rows.map((row) => row % ends.length);
  const upTo = [0, ...ends.map((end) => bisectRight(censorings, end))];
  const weight = new Float64Array(rows.length);
  const label = new Int32Array(rows.length);
  for (const row of rows) {
    const [subject, k] = [members[member[row]], interval[row]];
    const isCensored = isCensoredBefore(subjects, subject, horizon);
    // A subject that ends within an interval was exposed to only some of its censorings.
    const before = isCensored ? upTo[bisectLeft(ends, time[subject]) + 1] : bisectLeft(censorings, time[subject]);
    const exposure = Math.min(1, Math.max(0, (before - upTo[k]) / (upTo[k + 1] - upTo[k])));
    weight[row] = exposure * (episodes.weight?.[subject] ?? 1);
    label[row] = +(isCensored && before === upTo[k + 1]);
  }
  const columns = [
    ...baselineColumns(subjects, members).map((column) => columnAt(column, member)),
    numericColumn(interval),
  ];
  const isCheck = Uint8Array.from(member, (rank) => +(rank % CHECK_EVERY === 0));
  const exposed = rows.filter((row) => weight[row] > 0);
  const [stays, leaves] = fitClasses(
    examplesAt({ columns, weight, isCheck }, exposed),
    gathered(label, exposed),
    2,
  ).map((predict) => predict(rows));
  return leaves.map((score, row) => score - stays[row]);
}

function baselineColumns({ episodes }: Subjects, members: Int32Array): CodedColumn[] {
  const { stateParts = [], covariates = [], actionCount } = episodes;
  const [state, action] = [gathered(episodes.state, members), gathered(episodes.action, members)];
  const coded = ({ values, levels }: Feature, at: Int32Array): CodedColumn =>
    (levels ? categoryColumn : numericColumn)(gathered(values, at));
  return [
    categoryColumn(action),
    // As numbers too, since a category with no effect of its own is never tried in a product.
    ...commonestLevels(action).map((level) => numericColumn(indicatorOf(action, level))),
    ...stateParts.map((part) => coded(part, state)),
    ...covariates.map((covariate) => coded(covariate, members)),
    ...(episodes.stateCount > 1 ? [categoryColumn(state.map((own, at) => own * actionCount + action[at]))] : []),
  ];
}
