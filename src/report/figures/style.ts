import { INK, MUTED } from './theme.js';

/** The style sheet of every page: one column that fits a phone, a screen or a sheet of paper. */
export const STYLE = `
body { margin: 0; background: #fff; color: ${INK}; font: 16px/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
main { max-width: 52rem; margin: 0 auto; padding: 1.5rem 1rem 4rem; }
h1 { font-size: 1.7rem; line-height: 1.2; }
h2 { font-size: 1.2rem; margin: 2.2rem 0 0.6rem; padding-top: 0.8rem; border-top: 1px solid #ddd; }
h1, h2, h3 { break-after: avoid; }
a { color: #005a8e; }
nav { display: flex; flex-wrap: wrap; gap: 0.2rem 1rem; }
figure { margin: 1rem 0; break-inside: avoid; }
img, svg { max-width: 100%; height: auto; }
figcaption { color: ${MUTED}; font-size: 0.9rem; }
@media print { body { font-size: 10pt; } main { max-width: none; padding: 0; } nav { display: none; } }
`;

/** For pages of figures and tables, which scroll sideways on a phone rather than shrink until they cannot be read. */
export const GALLERY_STYLE = `
main { max-width: 72rem; }
.scroll { overflow-x: auto; }
.scroll img, .scroll svg { max-width: none; }
.failures { margin: 1rem 0; padding: 0.1rem 1rem; border-left: 4px solid #b3261e; background: #fdf1f0; }
.failures ul { padding-left: 1rem; }
table { border-collapse: collapse; font-size: 0.85rem; font-variant-numeric: tabular-nums; white-space: nowrap; }
th, td { padding: 0.15rem 0.6rem; border-bottom: 1px solid #ddd; text-align: left; }
.number { text-align: right; }
@media print { .scroll img { max-width: 100%; } }
`;
