import { setImmediate } from 'node:timers/promises';

import { type FitProgress, fitProgress } from '../../model/progress.js';

/** Publishes how far a fit has come, and lets the listeners and any signal's handler have their turn. */
export async function reportProgress(task: string, done: number, total: number): Promise<void> {
  fitProgress.publish({ task, done, total } satisfies FitProgress);
  await setImmediate();
}
