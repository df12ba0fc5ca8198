import { channel } from 'node:diagnostics_channel';

export interface FitProgress {
  /** Such as "Fitting the outcome". */
  readonly task: string;
  readonly done: number;
  readonly total: number;
}

/** A long fit publishes its `FitProgress` here, for whoever listens on the same thread. */
export const fitProgress = channel('policy-bounds:fit');
