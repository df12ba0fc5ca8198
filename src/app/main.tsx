import './no-eval.js';

import { render } from 'preact';
import * as rx from 'rxjs';

import type { Change } from './state/choices.js';
import { Remote } from './state/remote.js';
import { pageStates } from './state/streams.js';
import { PageContext, pageOf } from './view/context.js';
import { Shell } from './view/shell.js';

// A page that is opened from disk may start a worker only from a Blob.
let script: string | undefined;
const startWorker = (): Worker =>
  new Worker((script ??= URL.createObjectURL(new Blob([document.getElementById('worker')!.textContent]))));

const changes = new rx.Subject<Change>();
const change = (own: Change): void => changes.next(own);
const [reader, analyst] = [new Remote(startWorker), new Remote(startWorker)];

pageStates(changes, reader, analyst).subscribe((state) =>
  render(
    <PageContext.Provider value={pageOf(state, change, analyst.order.bind(analyst))}>
      <Shell />
    </PageContext.Provider>,
    document.getElementById('page')!,
  ),
);

// A file that is dropped beside the target would replace the page, and all the user's choices with it.
for (const type of ['dragover', 'drop']) {
  addEventListener(
    type,
    (event) => (event as DragEvent).dataTransfer?.types.includes('Files') && event.preventDefault(),
  );
}
