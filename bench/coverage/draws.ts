import { range } from 'd3-array';
import { randomNormal } from 'd3-random';

import type { Analysis } from '../../src/index.js';
import { randomStream, type SeedPath } from '../../src/model/random.js';

export type LogRow = Record<string, number | string>;

/** A family of logs, the question that an analyst would put to one, and its answer. */
export interface GainWorld {
  readonly name: string;
  /** By default, the gain of `always 1` over `always 0` at Γ = 1. */
  readonly analysis: Partial<Analysis>;
  /** By default 0: the action does nothing. */
  readonly gain?: number;
  readonly log: (draw: Draws) => LogRow[];
}

export const logistic = (x: number): number => 1 / (1 + Math.exp(-x));

export class Draws {
  readonly uniform: () => number;
  readonly normal: () => number;

  constructor(seed: SeedPath) {
    const random = randomStream(seed);
    this.uniform = () => random.double();
    this.normal = randomNormal.source(this.uniform)();
  }

  normals(count: number): number[] {
    return range(count).map(() => this.normal());
  }

  /** 1 with this chance, and otherwise 0. */
  coin(chance: number): number {
    return +(this.uniform() < chance);
  }

  /** An index, with chances in proportion to `odds`. */
  pick(odds: readonly number[]): number {
    let left = this.uniform() * odds.reduce((sum, part) => sum + part);
    return odds.findIndex((part) => (left -= part) < 0);
  }
}

export function decisions(count: number, row: (index: number) => LogRow): LogRow[] {
  return range(count).map(row);
}

/** `start` makes an episode's rows, one for each call, until one is marked `done` or `dropped`. */
export function episodesOf(
  count: number,
  steps: number,
  start: (episode: number) => (step: number) => LogRow,
): LogRow[] {
  return range(count).flatMap((episode) => {
    const [next, rows] = [start(episode), [] as LogRow[]];
    for (let step = 0; step < steps && !rows.at(-1)?.done && !rows.at(-1)?.dropped; step++) {
      rows.push({ episode, step, ...next(step) });
    }
    return rows;
  });
}

/** The columns x1, x2 and so on. */
export const columnNames = (count: number): string[] => range(1, count + 1).map((index) => `x${index}`);

export const asColumns = (values: readonly number[]): LogRow =>
  Object.fromEntries(values.map((value, index) => [`x${index + 1}`, value]));
