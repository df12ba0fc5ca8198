export interface Pairing {
  /** Median milliseconds for one call of each. */
  readonly subject: number;
  readonly baseline: number;
  /** The median of the rounds' own ratios, which drifting machine speed cancels out of. */
  readonly ratio: number;
}

type Work = () => unknown;

const ROUNDS = 7;
const LEAST_MILLISECONDS = 60;

/** Times two pieces of work in alternation, after a round to warm up. */
export async function sideBySide(subject: Work, baseline: Work, rounds = ROUNDS): Promise<Pairing> {
  const times: [number, number][] = [];
  for (let round = 0; round <= rounds; round++) times.push([await perCall(subject), await perCall(baseline)]);
  times.shift();
  return {
    subject: median(times.map(([own]) => own)),
    baseline: median(times.map(([, other]) => other)),
    ratio: median(times.map(([own, other]) => own / other)),
  };
}

/** Median milliseconds for one call, after one to warm up. */
export async function milliseconds(work: Work, rounds = ROUNDS): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round <= rounds; round++) times.push(await perCall(work));
  return median(times.slice(1));
}

async function perCall(work: Work): Promise<number> {
  const start = performance.now();
  let calls = 0;
  do {
    const result = work();
    if (result instanceof Promise) await result;
    calls++;
  } while (performance.now() - start < LEAST_MILLISECONDS);
  return (performance.now() - start) / calls;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export function duration(time: number): string {
  const [size, unit] = time < 1 ? [time * 1000, 'µs'] : time < 1000 ? [time, 'ms'] : [time / 1000, 's'];
  return `${Number(size.toPrecision(size < 100 ? 2 : 3))} ${unit}`;
}

export function times(ratio: number): string {
  return `${Number(ratio.toPrecision(ratio < 10 ? 3 : 2))}×`;
}

/** Prints a Markdown table row by row, as its rows are measured. */
export async function printTable(
  title: string,
  header: readonly string[],
  rows: AsyncIterable<readonly string[]> | Iterable<readonly string[]>,
): Promise<void> {
  const print = (cells: readonly string[]): void => console.log(`| ${cells.join(' | ')} |`);
  console.log(`\n## ${title}\n`);
  print(header);
  print(header.map(() => '---'));
  for await (const row of rows) print(row);
}

/** A row of the table of targets. `most` is the largest ratio allowed. */
export function targetRow(work: string, { subject, baseline, ratio }: Pairing, most: number, per = 1): string[] {
  return [
    work,
    duration(subject / per),
    duration(baseline / per),
    times(ratio),
    `at most ${most}×`,
    ratio <= most ? 'met' : 'missed',
  ];
}
