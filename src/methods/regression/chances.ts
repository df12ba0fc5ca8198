import { type CodedColumn, columnAt, numericColumn, varies } from '../../learners/columns.js';
import { examplesAt, evenSample } from '../../learners/examples.js';
import { fitClasses, oddsOf } from '../../learners/logistic.js';
import { findPositivityViolations } from '../../learners/positivity.js';
import { gathered } from '../../model/sort.js';
import { indicesWhere } from '../../model/strata.js';
import { eachFold, type OrderedLog, rowsOfSteps } from './ordered-log.js';

/** Something that falls in one of several classes at a row, such as its action. */
export interface RowClasses {
  /** For each row of the log, or −1 where the question does not arise. */
  readonly label: Int32Array;
  readonly count: number;
}

/** Each class's chance at each row, at `row * count + class`, from the other folds. It is 0 exactly in a void. */
export interface Chances extends RowClasses {
  readonly chance: Float32Array;
  /** What it could depend on. */
  readonly columns: readonly CodedColumn[];
}

/** Steps share a model until they have this many rows. */
const BLOCK_ROWS = 4000;
/** The first step, which has no past, has a model to itself if it has this many. */
const FIRST_BLOCK_ROWS = 300;
const LEAST_CHANCE = 1e-5;

export async function fitChances(
  log: OrderedLog,
  columns: readonly CodedColumn[],
  classes: RowClasses,
  task: string,
  isPlain = false,
): Promise<Chances> {
  const { count } = classes;
  const chance = new Float32Array(classes.label.length * count);
  const blocks = blocksOf(log, classes.label);
  for (const [done, rows] of blocks.entries()) {
    const label = gathered(classes.label, rows);
    const local = columns.map((column) => columnAt(column, rows)).filter(varies);
    const happened = (k: number): Uint8Array => new Uint8Array(label.map((own) => +(own === k)));
    const isVoid = Array.from({ length: count }, (_, k) => findPositivityViolations(local, happened(k)));
    const choices = new Int32Array(rows.length);
    for (const voids of isVoid) for (let i = 0; i < rows.length; i++) choices[i] += 1 - voids[i];

    const odds = isVoid.map(() => new Float64Array(rows.length));
    for await (const fold of eachFold(log, task, done, blocks.length)) {
      // A forced choice says nothing of the odds elsewhere.
      const training = evenSample(indicesWhere(rows.length, (i) => log.fold[rows[i]] !== fold && choices[i] > 1));
      const examples = examplesAt({ ...log, columns }, gathered(rows, training));
      const isOpen = (example: number, k: number): boolean => isVoid[k][training[example]] === 0;
      const heldOut = indicesWhere(rows.length, (i) => log.fold[rows[i]] === fold);
      const heldOutRows = gathered(rows, heldOut);
      fitClasses(examples, gathered(label, training), count, { isOpen, isPlain }).forEach((predict, k) =>
        predict(heldOutRows).forEach((score, index) => (odds[k][heldOut[index]] = oddsOf(score))),
      );
    }
    normalise(odds, isVoid);
    // A void whose edge no single column follows lies at the low end of the fitted chance.
    normalise(
      odds,
      odds.map((own, k) => findPositivityViolations([numericColumn(own.map(Math.log))], happened(k))),
    );
    odds.forEach((own, k) =>
      own.forEach((value, i) => (chance[rows[i] * count + k] = value && Math.max(value, LEAST_CHANCE))),
    );
  }
  return { ...classes, chance, columns };
}

/** Turns each class's odds into chances, with none in its voids. */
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
    blocks.push(rowsOfSteps(log, first, end).filter((row) => label[row] >= 0));
    first = end;
  }
  return blocks.filter((rows) => rows.length > 0);
}

/** The log loss of the chances, and of each class's overall share. */
export function logLosses(
  { weight }: OrderedLog,
  { label, count, chance }: Chances,
): { left: number; constant: number } {
  const mass = new Float64Array(count);
  let [left, total] = [0, 0];
  label.forEach((k, row) => {
    if (k < 0) return;
    left -= weight[row] * Math.log(chance[row * count + k]);
    mass[k] += weight[row];
    total += weight[row];
  });
  return { left, constant: mass.reduce((sum, part) => (part > 0 ? sum - part * Math.log(part / total) : sum), 0) };
}
