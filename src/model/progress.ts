export interface FitProgress {
  /** Such as "Fitting the outcome". */
  readonly task: string;
  readonly done: number;
  readonly total: number;
}

const listeners = new Set<(progress: FitProgress) => void>();

/** A long fit publishes its `FitProgress` here, for whoever listens on the same thread. */
export const fitProgress = {
  publish(progress: FitProgress): void {
    for (const listener of listeners) listener(progress);
  },
};

/** Lets timers, signals and messages be handled in the middle of a long fit. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => (globalThis.setImmediate ?? setTimeout)(resolve));
}

/** Tells `listener` how the fits in `work` are going, and calls it with nothing at the end. */
export async function withProgress<T>(
  listener: ((progress?: FitProgress) => void) | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const relay = (progress: FitProgress): void => listener?.(progress);
  listeners.add(relay);
  try {
    return await work();
  } finally {
    listeners.delete(relay);
    listener?.();
  }
}
