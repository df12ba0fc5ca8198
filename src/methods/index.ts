import { lasting } from './lasting/method.js';
import type { Method } from './method.js';
import { nkyb } from './nkyb/method.js';
import { freshPooled, pooled } from './pooled/method.js';
import { freshRegression, regression } from './regression/method.js';
import { steadyState } from './steady-state/method.js';
import { anyConfounder, confoundedFqe, fqe, robustMdp, robustMdpPerAction } from './tables/methods.js';

/** Every built-in method. By default `evaluate` takes the first with the family and the hidden factor that it needs. */
export const METHODS: readonly Method[] = [
  lasting,
  anyConfounder,
  fqe,
  confoundedFqe,
  robustMdp,
  robustMdpPerAction,
  nkyb,
  steadyState,
  regression,
  freshRegression,
  pooled,
  freshPooled,
];

/** The types of the options that they add to `evaluate`, for editors. The checks come from the methods themselves. */
export interface MethodOptions {
  readonly binary?: number;
  readonly tolerance?: number;
  readonly maxSplits?: number;
  readonly nkyb?: boolean;
  readonly steadyState?: boolean;
}
