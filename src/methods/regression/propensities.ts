import { type CodedColumn, columnAt, numericColumn, varies } from '../../learners/columns.js';
import { evenSample } from '../../learners/examples.js';
import { fitClasses, oddsOf } from '../../learners/logistic.js';
import { findPositivityViolations } from '../../learners/positivity.js';
import { gathered } from '../../model/sort.js';
import { indicatorOf, indicesWhere } from '../../model/strata.js';
import { eachFold, examplesFor, type Partitions } from './cross-fitting.js';
import { type OrderedLog, rowsOfSteps } from './ordered-log.js';

/** Something that falls in one of several classes at a row, such as its action. */
export interface RowClasses {
  /** For each row of the log, or −1 where the question does not arise. */
  readonly label: Int32Array;
  readonly count: number;
}

/** Each class's probability at each row, at `row * count + class`, from the other folds. It is 0 exactly in a void. */
export interface Propensities extends RowClasses {
  readonly propensity: Float32Array;
}

/** Steps share a model until they have this many rows. */
const BLOCK_ROWS = 4000;
/** The first step, which has no past, has a model to itself if it has this many. */
const FIRST_BLOCK_ROWS = 300;
const LEAST_PROPENSITY = 1e-5;

export async function fitPropensities(
  log: OrderedLog,
  partitions: Partitions,
  columns: readonly CodedColumn[],
  classes: RowClasses,
  task: string,
  isPlain = false,
): Promise<Propensities> {
  const { count } = classes;
  const propensity = new Float32Array(classes.label.length * count);
  const blocks = blocksOf(log, classes.label);
  for (const [done, rows] of blocks.entries()) {
    const label = gathered(classes.label, rows);
    const local = columns.map((column) => columnAt(column, rows)).filter(varies);
    const happened = Array.from({ length: count }, (_, k) => indicatorOf(label, k));
    const cluster = log.cluster && gathered(log.cluster, rows);
    const isVoid = happened.map((own) => findPositivityViolations(local, own, cluster));
    const choices = new Int32Array(rows.length);
    for (const voids of isVoid) for (let i = 0; i < rows.length; i++) choices[i] += 1 - voids[i];

    const odds = isVoid.map(() => new Float64Array(rows.length));
    for await (const holdOut of eachFold(partitions, task, done, blocks.length)) {
      const { isHeldOut } = holdOut;
      // A forced choice says nothing of the odds elsewhere.
      const training = evenSample(indicesWhere(rows.length, (i) => !isHeldOut[rows[i]] && choices[i] > 1));
      const examples = examplesFor(log, holdOut, columns, gathered(rows, training));
      const isOpen = (example: number, k: number): boolean => isVoid[k][training[example]] === 0;
      const heldOut = indicesWhere(rows.length, (i) => isHeldOut[rows[i]] === 1);
      const heldOutRows = gathered(rows, heldOut);
      const own = fitClasses(examples, gathered(label, training), count, { isOpen, isPlain }).map((predict) =>
        predict(heldOutRows).map(oddsOf),
      );
      normalise(
        own,
        isVoid.map((voids) => gathered(voids, heldOut)),
      );
      own.forEach((shares, k) => shares.forEach((share, index) => (odds[k][heldOut[index]] += share)));
    }
    // A void whose edge no single column follows lies at the low end of the fitted propensity.
    normalise(
      odds,
      odds.map((own, k) => findPositivityViolations([numericColumn(own.map(Math.log))], happened[k], cluster)),
    );
    odds.forEach((own, k) =>
      own.forEach((value, i) => (propensity[rows[i] * count + k] = value && Math.max(value, LEAST_PROPENSITY))),
    );
  }
  return { label: classes.label, count, propensity };
}

/** Turns each class's odds into propensities, with none in its voids. */
function normalise(odds: readonly Float64Array[], isVoid: readonly Uint8Array[]): void {
  const total = new Float64Array(odds[0].length);
  odds.forEach((own, k) => {
    for (let i = 0; i < own.length; i++) total[i] += own[i] *= 1 - isVoid[k][i];
  });
  for (const own of odds) for (let i = 0; i < own.length; i++) own[i] /= total[i];
}

/** The rows that have a label, in groups of consecutive steps. */
function blocksOf(log: OrderedLog, label: Int32Array): Int32Array[] {
  const { stepStart } = log;
  const steps = stepStart.length - 1;
  const blocks: Int32Array[] = [];
  for (let [first, end] = [0, 1]; end <= steps; end++) {
    const size = stepStart[end] - stepStart[first];
    const isFull =
      end === 1 ? size >= FIRST_BLOCK_ROWS : Math.min(size, stepStart[steps] - stepStart[end]) >= BLOCK_ROWS;
    if (!isFull && end < steps) continue;
    const rows = rowsOfSteps(log, first, end);
    blocks.push(
      gathered(
        rows,
        indicesWhere(rows.length, (i) => label[rows[i]] >= 0),
      ),
    );
    first = end;
  }
  return blocks.filter((rows) => rows.length > 0);
}

/** The log loss of the propensities, and of each class's overall share. */
export function logLosses(
  { weight }: OrderedLog,
  { label, count, propensity }: Propensities,
): { left: number; constant: number } {
  const mass = new Float64Array(count);
  let [left, total] = [0, 0];
  label.forEach((k, row) => {
    if (k < 0) return;
    left -= weight[row] * Math.log(propensity[row * count + k]);
    mass[k] += weight[row];
    total += weight[row];
  });
  return { left, constant: mass.reduce((sum, part) => (part > 0 ? sum - part * Math.log(part / total) : sum), 0) };
}
