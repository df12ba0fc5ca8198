/** What an engine reports. A count is of tasks, or of a sheet's cells. */
export type EngineEvent =
  | { readonly type: 'planned' | 'cached' | 'computed'; readonly stage: string; readonly count: number }
  | { readonly type: 'failed'; readonly stage: string; readonly count: number; readonly message: string }
  | { readonly type: 'stale'; readonly stage: string; readonly count: number; readonly reason: string }
  | { readonly type: 'notice'; readonly message: string };

export type Report = (event: EngineEvent) => void;
