// The script of the live page. It runs in the browser, so it imports only types.
import type { FigureUpdate, Overview } from './server.js';

declare const vegaEmbed: (element: HTMLElement, spec: object, options: object) => Promise<{ finalize(): void }>;

const RECONNECT_MILLISECONDS = 250;
/** Lets every update that arrived during one drawing be read before the next begins. */
const PAUSE_MILLISECONDS = 50;

const element = (selector: string): HTMLElement => document.querySelector(selector)!;
const waiting = new Map<string, FigureUpdate>();
const sections = new Map<string, Element>();
const shown = new Map<string, { finalize(): void }>();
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

function showOverview({ title, figures, state, isLast, cells, done, planned, failures }: Overview): void {
  document.title = element('h1').textContent = title;
  layOut(figures);
  hasEnded = isLast;
  element('#state').textContent = state;
  element('#cells').textContent = cells;
  Object.assign(element('progress'), { max: planned || 1, value: done });
  element('.failures').hidden = failures.length === 0;
  element('.failures ul').replaceChildren(
    ...failures.map((textContent) => Object.assign(document.createElement('li'), { textContent })),
  );
}

/** Reloading would do, but a run that is wholly cached has ended before the page is back. */
function layOut(figures: Overview['figures']): void {
  for (const { name, caption } of figures) {
    const section =
      sections.get(name) ?? document.importNode(document.querySelector('template')!.content, true).children[0];
    sections.set(name, section);
    for (const [selector, text] of [
      ['h2', name],
      ['figcaption', caption],
    ]) {
      const part = section.querySelector(selector)!;
      if (part.textContent !== text) part.textContent = text;
    }
  }
  const wanted = figures.map(({ name }) => sections.get(name)!);
  const { children } = element('#figures');
  const isSame = children.length === wanted.length && wanted.every((section, at) => section === children[at]);
  if (!isSame) element('#figures').replaceChildren(...wanted);
}

/** Draws only each figure's latest spec, off the page, so that a slow browser neither falls behind nor flickers. */
async function drawWaiting(): Promise<void> {
  isDrawing = true;
  for (const [name, { spec, status }] of waiting) {
    waiting.delete(name);
    const section = sections.get(name)!;
    const chart = document.createElement('div');
    const drawn = spec && (await vegaEmbed(chart, spec, { actions: false, renderer: 'svg' }).catch(console.error));
    section.querySelector('output')!.textContent = status;
    if (drawn) {
      section.querySelector('.chart')!.replaceChildren(chart);
      shown.get(name)?.finalize();
      shown.set(name, drawn);
    }
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
  }
  isDrawing = false;
}

follow();
