// The script of the live page. It runs in the browser, so it imports only types.
import type { FigureUpdate, Overview } from './server.js';

declare const vegaEmbed: (element: HTMLElement, spec: object, options: object) => Promise<{ finalize(): void }>;

const RECONNECT_MILLISECONDS = 250;
/** Lets every update that arrived during one drawing be read before the next begins. */
const PAUSE_MILLISECONDS = 50;

const element = (selector: string): HTMLElement => document.querySelector(selector)!;
const waiting = new Map<number, FigureUpdate>();
const shown = new Map<number, { finalize(): void }>();
let isDrawing = false;
let hasEnded = false;

/** Follows this run, and then any that takes its place. */
function follow(): void {
  const source = new EventSource('events');
  source.addEventListener('overview', ({ data }: MessageEvent<string>) => showOverview(JSON.parse(data) as Overview));
  source.addEventListener('figure', ({ data }: MessageEvent<string>) => {
    const update = JSON.parse(data) as FigureUpdate;
    waiting.set(update.figure, update);
    if (!isDrawing) void drawWaiting();
  });
  source.addEventListener('error', () => {
    source.close();
    if (!hasEnded)
      element('#state').textContent = 'The run has stopped. Run the same command again, and this page will follow it.';
    setTimeout(follow, RECONNECT_MILLISECONDS);
  });
}

function showOverview({ layout, state, isLast, cells, done, planned, failures }: Overview): void {
  if (layout !== element('#state').dataset.layout) return location.reload();
  hasEnded = isLast;
  element('#state').textContent = state;
  element('#cells').textContent = cells;
  Object.assign(element('progress'), { max: planned || 1, value: done });
  element('.failures').hidden = failures.length === 0;
  element('.failures ul').replaceChildren(
    ...failures.map((textContent) => Object.assign(document.createElement('li'), { textContent })),
  );
}

/** Draws only each figure's latest spec, off the page, so that a slow browser neither falls behind nor flickers. */
async function drawWaiting(): Promise<void> {
  isDrawing = true;
  for (const [index, { spec, status }] of waiting) {
    waiting.delete(index);
    const section = document.querySelectorAll('section')[index];
    const chart = document.createElement('div');
    const drawn = spec && (await vegaEmbed(chart, spec, { actions: false, renderer: 'svg' }).catch(console.error));
    section.querySelector('output')!.textContent = status;
    if (drawn) {
      section.querySelector('.chart')!.replaceChildren(chart);
      shown.get(index)?.finalize();
      shown.set(index, drawn);
    }
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
  }
  isDrawing = false;
}

follow();
