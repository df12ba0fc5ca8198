import type { Platform } from '../../analysis/platform.js';
import { engineOn } from '../../engine/engine.js';
import type { Job, JobOutcome } from '../../engine/job.js';
import { ThisThread } from '../../engine/this-thread.js';
import { nextTurn } from '../../model/progress.js';

const DEAF_MILLISECONDS = 100;

/** Jobs follow each other with no gap in which a message could arrive, so this leaves one now and then, for a cancel. */
class ListeningThread extends ThisThread {
  private listenedAt = performance.now();

  override async execute(job: Job): Promise<JobOutcome> {
    if (performance.now() - this.listenedAt > DEAF_MILLISECONDS) {
      await nextTurn();
      this.listenedAt = performance.now();
    }
    return super.execute(job);
  }
}

/** A policy that is not one of the user's files was typed, and so is a rule, even if one gone wrong. */
export const IN_WORKER: Platform = {
  openPolicy: (source) => source,
  createEngine: () => engineOn(new ListeningThread()),
};
