// For a worker thread only, since it takes over the thread's `process`.
import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';

import { messageOf } from '../failure.js';
import type { CellGuard } from '../this-thread.js';

/**
 * Makes whatever would end the thread fail only the cell that caused it. That is too slow for the cheapest cells, so it
 * waits until a thread has died. A cell that has returned its numbers keeps them, whatever it left to happen later.
 */
export function containFaults(): CellGuard {
  const failCell = new AsyncLocalStorage<(error: Error) => void>();
  const blame = (deed: string): Error => {
    const error = new Error(`it ${deed}`);
    failCell.getStore()?.(error);
    return error;
  };
  process.on('unhandledRejection', (reason) => blame(`left a rejected promise unhandled (${messageOf(reason)})`));
  process.on('uncaughtException', (error) => blame(`threw in a callback (${messageOf(error)})`));
  process.exit = (code) => {
    throw blame(`called process.exit(${code ?? ''})`);
  };
  return (compute) =>
    new Promise((resolve, reject) => {
      // Node reports a rejection as unhandled only at the end of the turn.
      failCell
        .run(reject, async () => compute())
        .then((numbers) => nextTurn(numbers))
        .then(resolve, reject);
    });
}
