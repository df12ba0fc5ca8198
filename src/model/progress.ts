import { channel } from 'node:diagnostics_channel';

export interface FitProgress {
  /** Such as "Fitting the outcome". */
  readonly task: string;
  readonly done: number;
  readonly total: number;
}

/** A long fit publishes its `FitProgress` here, for whoever listens on the same thread. */
export const fitProgress = channel('policy-bounds:fit');

/** Tells `listener` how the fits in `work` are going, and calls it with nothing at the end. */
export async function withProgress<T>(
  listener: ((progress?: FitProgress) => void) | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const relay = (progress: unknown): void => listener?.(progress as FitProgress);
  fitProgress.subscribe(relay);
  try {
    return await work();
  } finally {
    fitProgress.unsubscribe(relay);
    listener?.();
  }
}
