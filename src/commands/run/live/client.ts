// The script of the live page. It runs in the browser, so it imports only types.
import type { Update } from './server.js';

declare const vegaEmbed: (element: HTMLElement, spec: object, options: object) => Promise<{ finalize(): void }>;

const source = new EventSource('events');
const state = document.querySelector<HTMLElement>('#state')!;
const waiting = new Map<number, object>();
const shown = new Map<number, { finalize(): void }>();
let isDrawing = false;

source.addEventListener('message', ({ data }: MessageEvent<string>) => {
  const { figure, spec, status, done, expected } = JSON.parse(data) as Update;
  const section = document.querySelectorAll('section')[figure];
  section.querySelector('output')!.textContent = status;
  Object.assign(section.querySelector('progress')!, { max: expected || 1, value: expected ? done : 1 });
  if (spec) waiting.set(figure, spec);
  if (!isDrawing) void drawWaiting();
});

source.addEventListener('end', () => {
  source.close();
  state.textContent = 'The run has ended.';
});

source.addEventListener('error', () => {
  source.close();
  state.textContent = 'The run has stopped. Run the same command again to resume it.';
});

/** Draws only each figure's latest spec, off the page, so that a slow browser neither falls behind nor flickers. */
async function drawWaiting(): Promise<void> {
  isDrawing = true;
  for (const [index, spec] of waiting) {
    waiting.delete(index);
    const chart = document.createElement('div');
    const drawn = await vegaEmbed(chart, spec, { actions: false, renderer: 'svg' }).catch(console.error);
    if (!drawn) continue;
    document.querySelectorAll('.chart')[index].replaceChildren(chart);
    shown.get(index)?.finalize();
    shown.set(index, drawn);
  }
  isDrawing = false;
}
