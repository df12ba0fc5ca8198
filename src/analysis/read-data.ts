import { type Log, logFromRows, readLog } from '../input/log.js';
import type { LogOptions } from '../input/options.js';
import { policyColumnNames } from '../input/policies/source.js';
import { readTable, type Table } from '../input/table.js';
import { InputError } from '../model/errors.js';
import type { MethodRequest } from './choose-method.js';
import type { Context } from './context.js';
import { fileNamed, rereadable, stoppable } from './files.js';
import type { Settings } from './options.js';
import { namesAddedTo } from './own-columns.js';
import { type Remembered, Session } from './session.js';

/** Gives a function that reads the log or the table, up to `readings` times. Each reading has its own number. */
export function dataReader(
  { log, table, initial, horizon }: Settings,
  request: MethodRequest,
  context: Context,
  readings: number,
): (options: LogOptions, reading: number) => Promise<Remembered<Log | Table>> {
  if (typeof log === 'object') {
    // An iterator gives its rows once, and may reuse one object for them all.
    const rows = readings > 1 && !Array.isArray(log) ? Array.from(log, (row) => ({ ...row })) : log;
    // Rows can change between calls, so no session keeps them.
    return async (options) => ({
      data: await logFromRows(rows, options, context.platform.createHash?.()),
      asBefore: (own) => own,
    });
  }
  if (table !== undefined && initial === undefined) {
    throw new InputError('--table needs --initial, a file of state and weight saying where episodes start.');
  }
  if (table !== undefined && horizon === undefined && !request.methodOf('tables').perStep) {
    throw new InputError('--table needs --horizon, since a table has no episodes to take it from.');
  }
  const { session = new Session(), signal } = context.options;
  const files = (table === undefined ? [log!] : [table, initial!]).map((name) => fileNamed(name, context));
  const [first, second] = files.map((file) => stoppable(readings > 1 ? rereadable(file) : file, signal));
  return (options, reading) => {
    const { policy: texts = [], groupColumns, ...shaping } = options;
    const inState = options.fit === 'tables' ? texts.flatMap(policyColumnNames) : [];
    return session.dataOf<Log | Table>(reading, {
      files,
      rows: JSON.stringify([files.length, shaping, inState]),
      columns: (data) => JSON.stringify(namesAddedTo(data, texts, groupColumns)),
      read: () => (table === undefined ? readLog(first, options) : readTable(first, second, options)),
    });
  };
}
