import { perObject } from '../../model/memo.js';
import type { Model, OutcomeTable } from '../../model/table.js';
import type { IndexedLog } from '../../model/tabulate.js';

/**
 * How many rows of equal weight would tell as much about each pair's outcomes: Kish's (Σw)²/Σw², without the rows that
 * passed their weight on. `table` is one of the log's own, its `whenChosen`, or one made from those.
 */
export function rowsBehind(log: IndexedLog, model: Model, table: OutcomeTable): Float64Array {
  const rows = rowsByTable(log)(model.origin ?? model).get(table.origin ?? table)!;
  return rows.length === table.count.length ? rows : table.count.map((_, pair) => rows[pair % rows.length]);
}

const rowsByTable = perObject((log: IndexedLog) =>
  perObject(({ tables }: Model) => {
    const rows = new Map(tables.map((table, layer) => [table, effectiveRows(log, table, layer)]));
    tables.forEach(({ whenChosen }, layer) => {
      if (whenChosen) rows.set(whenChosen, effectiveRows(log, whenChosen, layer, log.inversePropensity));
    });
    return rows;
  }),
);

function effectiveRows(log: IndexedLog, table: OutcomeTable, layer: number, factor?: Float64Array): Float64Array {
  const { episodes, patterns, visitor, visitStart } = log;
  const { copies, weight } = episodes;
  return table.count.map((_, pair) => {
    // A pair's last patterns are its outcomes.
    const end = patterns.pairStart[patterns.layerStart[layer] + pair + 1];
    const first = end - (table.pairStart[pair + 1] - table.pairStart[pair]);
    let total = 0;
    let squares = 0;
    for (let visit = visitStart[first]; visit < visitStart[end]; visit++) {
      const own = (weight ? weight[visitor[visit]] : 1) * (factor ? factor[visit] : 1);
      const times = copies ? copies[visitor[visit]] : 1;
      total += times * own;
      squares += times * own * own;
    }
    return total > 0 ? total ** 2 / squares : 0;
  });
}
