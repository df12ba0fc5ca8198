import { gathered } from '../../model/sort.js';
import type { Decisions } from '../columns/decisions.js';
import type { Numbers } from '../columns/growable.js';
import type { Lines } from '../columns/lines.js';
import { anyMarked, LEFT_OUT } from '../columns/marks.js';
import { type ExactValues, markRows } from '../columns/parts.js';
import { Space } from './space.js';

/** A value for each row and, for a state, one for the row's next state. */
interface Column {
  values: Numbers;
  next?: Numbers;
}

/**
 * A file's rows on their way to being episodes. Sorting, repeating or dropping rows moves every column together.
 * Rows that are left out keep their places until the end, since they leave gaps.
 */
export class Panel {
  marks: Uint8Array;
  reward: Float64Array;
  /** Decisions since the episode's first row, counting skipped visits. */
  step: Int32Array;
  /** Episode `e` has the rows from `start[e]` up to `start[e + 1]`. */
  start: Int32Array;
  readonly lines: Lines;
  readonly states: Space;
  readonly actions: Space;
  /** The numbers behind the state's binned and continuous columns. */
  readonly exact: ExactValues[];
  private readonly columns: Column[] = [];

  constructor(decisions: Decisions) {
    const { header, lines, marks, reward } = decisions;
    const { states, actions } = markRows(decisions);
    const rows = marks.length;
    this.marks = marks.view();
    this.reward = reward.finish(rows).values;
    this.step = new Int32Array(rows);
    this.start = Int32Array.of(0, rows);
    this.lines = lines;
    this.states = this.track(new Space(header, 'state', states, rows));
    this.actions = this.track(new Space(header, 'action', actions, rows));
    this.exact = states.flatMap(({ exact }) => this.track(exact) ?? []);
  }

  /** From now on, the column moves with the rows. */
  track<T extends Column | undefined>(column: T): T {
    if (column) this.columns.push(column);
    return column;
  }

  /** Replaces the rows with those listed, in episodes that begin at `start`. */
  select(rows: Int32Array, start = this.start): void {
    this.start = start;
    this.lines.select(rows);
    const isRising = rows.every((row, at) => at === 0 || row > rows[at - 1]);
    // Columns are rewritten in place where they can be, since copies would double the memory.
    const moved = <T extends Numbers>(column: T): T => {
      if (rows.length > column.length) return gathered(column, rows);
      column.set(gathered(column, rows, isRising ? column : undefined));
      return column.subarray(0, rows.length) as T;
    };
    this.marks = moved(this.marks);
    this.reward = moved(this.reward);
    this.step = moved(this.step);
    for (const column of this.columns) {
      column.values = moved(column.values);
      column.next &&= moved(column.next);
    }
  }

  /** Steps then count from each episode's first row in use. If any row goes, gives the episodes that remain. */
  dropLeftOut(): Int32Array | undefined {
    const { marks, step, start } = this;
    if (!anyMarked(marks, LEFT_OUT)) return undefined;
    const [rows, episodes, newStart] = [marks, start, start].map(({ length }) => new Int32Array(length));
    let [rowCount, episodeCount] = [0, 0];
    for (let episode = 0; episode + 1 < start.length; episode++) {
      let origin = -1;
      for (let row = start[episode]; row < start[episode + 1]; row++) {
        if (marks[row] & LEFT_OUT) continue;
        if (origin < 0) origin = step[row];
        step[row] -= origin;
        rows[rowCount++] = row;
      }
      if (origin < 0) continue;
      episodes[episodeCount++] = episode;
      newStart[episodeCount] = rowCount;
    }
    this.select(rows.subarray(0, rowCount), newStart.subarray(0, episodeCount + 1));
    return episodes.subarray(0, episodeCount);
  }
}
