// A worker takes its orders one at a time, and keeps what it has read and fitted from one to the next.
import '../no-eval.js';

import * as rx from 'rxjs';

import { Session } from '../../analysis/session.js';
import { messageOf } from '../../engine/failure.js';
import { InputError } from '../../model/errors.js';
import { type FitProgress, nextTurn } from '../../model/progress.js';
import type { Order, Update } from './protocol.js';
import { TASKS } from './tasks.js';
import { inputFiles } from './uploads.js';

const PROGRESS_MILLISECONDS = 50;

const session = new Session();
const controllers = new Map<number, AbortController>();
let onProgress: (progress?: FitProgress) => void;
const filesOf = inputFiles((progress) => onProgress(progress));

async function carryOut({ id, task, errand }: Extract<Order, { errand: unknown }>): Promise<void> {
  const send = (update: Update<unknown>): void => postMessage({ id, ...update });
  const { signal } = controllers.get(id)!;
  let last = { task: '', time: 0 };
  onProgress = (progress) => {
    if (!progress || (progress.task === last.task && performance.now() - last.time < PROGRESS_MILLISECONDS)) return;
    last = { task: progress.task, time: performance.now() };
    send({ progress });
  };
  try {
    // An order that waited its turn may have been cancelled meanwhile.
    await nextTurn();
    signal.throwIfAborted();
    const tools = { files: filesOf(errand.uploads), session, signal, onProgress };
    const value = await TASKS[task](errand.options, tools, (part) => send({ value: part }));
    send({ value, isOver: true });
  } catch (error) {
    send({ fault: faultText(error), isOver: true });
  }
  controllers.delete(id);
}

function faultText(error: unknown): string {
  if (error instanceof InputError) return error.message;
  return `The page could not finish (${messageOf(error)}). If the log is large, the tab may be out of memory: use the command.`;
}

rx.fromEvent<MessageEvent<Order>>(globalThis, 'message')
  .pipe(
    rx.map(({ data }) => data),
    rx.tap(({ id, task }) =>
      task === 'cancel' ? controllers.get(id)?.abort() : controllers.set(id, new AbortController()),
    ),
    rx.filter((order) => order.task !== 'cancel'),
    rx.concatMap(carryOut),
  )
  .subscribe();
