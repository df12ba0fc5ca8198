import { createContext } from 'preact';
import { useContext } from 'preact/hooks';

import type { Description } from '../../analysis/describe/description.js';
import { type Change, choosing, setting } from '../state/choices.js';
import { type PageFault, pageFaults } from '../state/faults.js';
import type { Remote } from '../state/remote.js';
import type { PageState } from '../state/streams.js';
import { homeOf } from '../words/labels.js';
import type { Options } from '../worker/protocol.js';

/** What every part of the view can read and do. */
export interface Page extends PageState {
  readonly options: Options;
  readonly description?: Description;
  /** The names that an option can give: the columns and, in a wide file, their stems. */
  readonly columns: readonly string[];
  readonly actions: readonly string[];
  readonly faults: readonly PageFault[];
  readonly change: (change: Change) => void;
  /** Work that is done only when it is asked for, by the worker that has the fits. */
  readonly order: Remote['order'];
  readonly set: (options: Options) => void;
  /** Goes to an option's control, wherever it is. */
  readonly reveal: (option: string, index?: number) => void;
}

export const PageContext = createContext<Page>(undefined as never);
export const usePage = (): Page => useContext(PageContext);

const SHARED_CONTROLS: Readonly<Record<string, string>> = { table: 'wide', minimize: 'minimise' };

export const controlId = (option: string, index = 0): string =>
  `option-${SHARED_CONTROLS[option] ?? option}${index || ''}`;

export function pageOf(state: PageState, change: Page['change'], order: Page['order']): Page {
  const { choices, described, understood } = state;
  const description = described.value ?? described.earlier;
  const names = [...(description?.suggestion.roles ?? []), ...(description?.columns ?? [])].map(({ name }) => name);
  const columns = [...new Set(names)].filter((name) => name !== '');
  return {
    ...state,
    options: choices.options,
    description,
    columns,
    actions: (understood.value ?? understood.earlier)?.actions ?? [],
    faults: pageFaults(state, columns),
    change,
    order,
    set: (options) => change(setting(options)),
    reveal(option, index) {
      const id = controlId(option, index);
      if (!document.getElementById(id)) change(choosing({ step: homeOf(option) }));
      const control = document.getElementById(id);
      control?.closest('details')?.setAttribute('open', '');
      control?.focus({ preventScroll: true });
      control?.scrollIntoView({ block: 'center' });
    },
  };
}
