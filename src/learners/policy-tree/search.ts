// The tree with the greatest total score, by exact search. The totals for each pair of codes of two columns give every
// tree of depth 2 on them, so the rows are read once for each pair, however many cuts there are.
import { max, range, sum } from 'd3-array';

import { indices, sortByKey } from '../../model/sort.js';
import { chained, type ChainedColumn } from './chains.js';
import { type Condition, type PolicyTree, rowCountOf, type ScoredRows, scoresByCode } from './tree.js';

export function bestTree(data: ScoredRows, depth: number): PolicyTree {
  return new TreeSearch(data).best(indices(rowCountOf(data)), depth);
}

/** Each choice's total for each pair of codes, at `(first code * second size + second code) * choices + choice`. */
type PairTable = (first: number, second: number) => Float64Array;

class TreeSearch {
  private readonly columns: readonly ChainedColumn[];
  private readonly choices: number;
  /** A condition must gain more than rounding can. */
  private readonly tie: number;
  private readonly whole: Float64Array;
  private readonly part: Float64Array;

  constructor(private readonly data: ScoredRows) {
    this.columns = data.columns.map((column) => chained(column, data));
    this.choices = data.choices;
    this.tie = 1e-12 * data.scores.reduce((total, score) => total + Math.abs(score), 0);
    [this.whole, this.part] = [new Float64Array(data.choices), new Float64Array(data.choices)];
  }

  best(rows: Int32Array, depth: number): PolicyTree {
    const { columns, choices, data } = this;
    const totals = range(choices).map((choice) => sum(rows, (row) => data.scores[row * choices + choice]));
    let most = max(totals)!;
    const leaf = totals.findIndex((total) => total >= most - this.tie);
    if (depth === 0) return leaf;

    let found: Condition | undefined;
    this.totalsByCondition(rows, depth).forEach((own, column) => {
      let condition = 0;
      for (const chain of columns[column].chains) {
        for (let length = 1; length <= chain.length; length++, condition++) {
          if (own[condition] <= most + this.tie) continue;
          most = own[condition];
          found = { column, holds: new Uint8Array(columns[column].size) };
          for (let at = 0; at < length; at++) found.holds[chain[at]] = 1;
        }
      }
    });
    if (!found) return leaf;
    const { holds, column } = found;
    const [no, yes] = [0, 1].map((side) => rows.filter((row) => holds[columns[column].codes[row]] === side));
    if (no.length === 0 || yes.length === 0) return this.best(rows, depth - 1);
    return { ...found, yes: this.best(yes, depth - 1), no: this.best(no, depth - 1) };
  }

  /** For each column and each of its conditions in turn, the total of the best tree that starts with it. */
  private totalsByCondition(rows: Int32Array, depth: number): Float64Array[] {
    const { columns, data } = this;
    if (depth === 3) return this.atDepthThree(rows);
    if (depth === 2) {
      const table = new Float64Array((max(columns, ({ size }) => size) ?? 0) ** 2 * this.choices);
      return this.atDepthTwo((first, second) => this.addRows(table.fill(0), first, second, rows));
    }
    return columns.map((column) => {
      const totals = forConditions(column);
      this.atDepthOne(column, scoresByCode(column, data, rows), totals);
      return totals;
    });
  }

  /** The best total of a leaf, or of one condition on this column. `totals` gets that of each condition. */
  private atDepthOne({ size, chains }: ChainedColumn, byCode: Float64Array, totals?: Float64Array): number {
    const { choices, whole, part } = this;
    let best = -Infinity;
    for (let choice = 0; choice < choices; choice++) {
      let total = 0;
      for (let at = choice; at < size * choices; at += choices) total += byCode[at];
      whole[choice] = total;
      if (total > best) best = total;
    }
    for (let own = 0, condition = 0; own < chains.length; own++) {
      const chain = chains[own];
      for (let choice = 0; choice < choices; choice++) part[choice] = 0;
      for (let link = 0; link < chain.length; link++) {
        let yes = -Infinity;
        let no = -Infinity;
        for (let choice = 0, at = chain[link] * choices; choice < choices; choice++) {
          const inside = (part[choice] += byCode[at + choice]);
          if (inside > yes) yes = inside;
          if (whole[choice] - inside > no) no = whole[choice] - inside;
        }
        if (totals) totals[condition++] = yes + no;
        if (yes + no > best) best = yes + no;
      }
    }
    return best;
  }

  private atDepthTwo(tableOf: PairTable): Float64Array[] {
    const { columns, choices } = this;
    const sides = columns.map((column) => ({ yes: forConditions(column), no: forConditions(column) }));
    const longest = (max(columns, ({ size }) => size) ?? 0) * choices;
    const [all, inside, outside] = range(3).map(() => new Float64Array(longest));
    const scan = (table: Float64Array, root: number, rootStride: number, child: number, stride: number): void => {
      const { yes, no } = sides[root];
      const length = columns[child].size * choices;
      const add = (into: Float64Array, code: number): void => {
        for (let at = 0, from = code * rootStride; at < length; from += stride)
          for (let choice = 0; choice < choices; choice++) into[at++] += table[from + choice];
      };
      all.fill(0, 0, length);
      for (let code = 0; code < columns[root].size; code++) add(all, code);
      let condition = 0;
      for (const chain of columns[root].chains) {
        inside.fill(0, 0, length);
        for (const code of chain) {
          add(inside, code);
          for (let at = 0; at < length; at++) outside[at] = all[at] - inside[at];
          yes[condition] = Math.max(yes[condition], this.atDepthOne(columns[child], inside));
          no[condition] = Math.max(no[condition], this.atDepthOne(columns[child], outside));
          condition++;
        }
      }
    };
    for (let first = 0; first < columns.length; first++) {
      for (let second = first; second < columns.length; second++) {
        const [table, stride] = [tableOf(first, second), columns[second].size * choices];
        scan(table, first, stride, second, choices);
        if (second > first) scan(table, second, choices, first, stride);
      }
    }
    return sides.map(({ yes, no }) => yes.map((total, condition) => total + no[condition]));
  }

  /** As the first condition moves along its chain, one code's rows join the tables of those that meet it. */
  private atDepthThree(rows: Int32Array): Float64Array[] {
    const { columns, choices } = this;
    const pairs = columns.flatMap((_, first) => range(first, columns.length).map((second) => [first, second]));
    const [all, inside] = range(2).map(() =>
      columns.map((first) => columns.map((second) => new Float64Array(first.size * second.size * choices))),
    );
    for (const [first, second] of pairs) this.addRows(all[first][second], first, second, rows);
    const outside = new Float64Array(max(all.flat(), ({ length }) => length) ?? 0);
    const others: PairTable = (first, second) => {
      const [whole, part] = [all[first][second], inside[first][second]];
      for (let at = 0; at < whole.length; at++) outside[at] = whole[at] - part[at];
      return outside;
    };
    const bestOf = (tableOf: PairTable): number => max(this.atDepthTwo(tableOf), (totals) => max(totals))!;
    return columns.map(({ codes, size, chains }) => {
      const { sorted, keyStart } = sortByKey(rows, Int32Array.from(codes), size);
      const totals = chains.flatMap((chain) => {
        for (const table of inside.flat()) table.fill(0);
        return chain.map((code) => {
          const own = sorted.subarray(keyStart[code], keyStart[code + 1]);
          for (const [first, second] of pairs) this.addRows(inside[first][second], first, second, own);
          return bestOf((first, second) => inside[first][second]) + bestOf(others);
        });
      });
      return Float64Array.from(totals);
    });
  }

  private addRows(table: Float64Array, first: number, second: number, rows: Int32Array): Float64Array {
    const { choices, scores } = this.data;
    const [{ codes: high }, { codes: low, size }] = [this.columns[first], this.columns[second]];
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index];
      const at = (high[row] * size + low[row]) * choices;
      for (let choice = 0; choice < choices; choice++) table[at + choice] += scores[row * choices + choice];
    }
    return table;
  }
}

function forConditions({ chains }: ChainedColumn): Float64Array {
  return new Float64Array(sum(chains, ({ length }) => length)).fill(-Infinity);
}
