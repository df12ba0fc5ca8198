import { markup, offlinePage } from './page.js';

export interface GalleryFigure {
  readonly name: string;
  readonly caption: string;
  readonly svg: string;
}

/** One offline page of figures. Each is an image of its own, so that the ids inside different SVGs cannot clash. */
export function galleryPage(figures: readonly GalleryFigure[], title = 'Figures'): string {
  const links = figures.map(({ name }) => markup`<a href="#${encodeURIComponent(name)}">${name}</a>`);
  const sections = figures.map(
    ({ name, caption, svg }) => markup`
<h2 id="${name}">${name}</h2>
<figure>
<img alt="${name}" src="data:image/svg+xml;base64,${Buffer.from(svg).toString('base64')}">
<figcaption>${caption}</figcaption>
</figure>`,
  );
  return offlinePage(title, markup`<h1>${title}</h1>\n<nav>${links}</nav>${sections}`);
}
