import { MUTED } from '../figures/theme.js';
import { LOOKS } from './parts.js';

const VERDICTS = Object.entries(LOOKS).map(
  ([verdict, { colour, border }]) => `.${verdict} { --colour: ${colour}; --border: ${border}; }`,
);

export const REPORT_STYLE = `
${VERDICTS.join('\n')}
main { padding-top: 0.5rem; }
h1 { margin-bottom: 0.3rem; }
h3 { font-size: 1rem; margin: 1.4rem 0 0.4rem; }
.measure { margin: 0; }
.note, .interval, .remedy, dt { color: ${MUTED}; }
.note, .interval { font-size: 0.85em; }
.badge { padding: 0 0.4em; border: 3px var(--border) var(--colour); color: var(--colour); font-weight: 700; white-space: nowrap; }
.badge.fragile { --colour: #a84a00; --border: dotted; }
.badge.fragile, .badge.undecided, .badge.better { border-width: 2px; }
.decision { margin: 1rem 0; padding: 0.1rem 0 0.1rem 1rem; border-left: 7px var(--border) var(--colour); }
.decision h2 { margin: 0.3rem 0; padding: 0; border: 0; }
.decision p, .decision ul { margin: 0.5rem 0; }
.decision ul { padding-left: 1.1rem; }
.decision .note { margin-top: 0.1rem; }
.verdict { font-size: 1.1em; }
.values { display: flex; flex-wrap: wrap; gap: 0.4rem; margin: 0.6rem 0 0; }
.values dd { overflow-wrap: normal; }
.values small { white-space: nowrap; }
.values div { display: grid; flex: 1 1 0; grid-template-rows: 1fr; padding: 0.4rem 0.6rem; background: #f4f5f6; }
.values dt + dd { font-size: 1.5em; font-weight: 700; line-height: 1.25; }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(19rem, 100%), 1fr)); gap: 0 1.5rem; }
.figures figure { display: grid; grid-row: span 3; grid-template: subgrid / minmax(0, 1fr); max-width: 26rem; }
figure h3, .table h3 { margin: 0 0 0.3rem; font-size: 0.9em; }
.key { display: block; }
.strips { display: grid; grid-template-columns: fit-content(38%) minmax(0, 1fr); gap: 0 0.6rem; align-content: start; font-size: 0.85em; }
.strips > div { position: relative; padding: 0.15rem 0; overflow-wrap: anywhere; }
.strips svg { position: absolute; inset: 0; width: 100%; height: 100%; overflow: visible; }
.strips .axis { padding-top: 1.2rem; border-top: 1px solid ${MUTED}; text-align: center; }
.strips .axis line, .strips .rule { stroke: ${MUTED}; }
.strips text { font-size: 11px; text-anchor: middle; }
.wide { stroke-width: 15; opacity: 0.28; }
.thin { stroke-width: 2; }
.dot { stroke-width: 8; stroke-linecap: round; }
.ring { fill: none; stroke: ${MUTED}; }
.tables { display: flex; flex-wrap: wrap; gap: 0 2rem; }
.table { min-width: 0; margin: 0.7rem 0; }
/* A bar and a shadow mark each edge that hides more of a table. White covers scroll with it, and hide them at its ends. */
.scroll {
  background:
    linear-gradient(#fff, #fff) left / 3px 100% no-repeat local,
    linear-gradient(#fff, #fff) right / 3px 100% no-repeat local,
    linear-gradient(${MUTED}, ${MUTED}) left / 3px 100% no-repeat,
    linear-gradient(${MUTED}, ${MUTED}) right / 3px 100% no-repeat,
    linear-gradient(#fff, #fff) left / 1.2rem 100% no-repeat local,
    linear-gradient(#fff, #fff) right / 1.2rem 100% no-repeat local,
    linear-gradient(to right, #0005, #0000) left / 1.2rem 100% no-repeat,
    linear-gradient(to left, #0005, #0000) right / 1.2rem 100% no-repeat;
}
table { font-size: 0.82em; }
.comparison h2 { margin: 0.8rem 0 0; padding: 0; border: 0; }
.comparison table { width: 100%; font-size: 0.9em; }
th, td { padding: 0.25rem 0.5rem; border-bottom: 1px solid #e4e4e4; text-align: right; }
th { vertical-align: bottom; font-weight: 600; }
td + td { white-space: nowrap; }
td div { white-space: normal; }
tr > :first-child { min-width: 3.2rem; padding-left: 0; text-align: left; overflow-wrap: anywhere; }
.comparison tr > :first-child { min-width: 5rem; }
li { margin: 0.4rem 0; }
li.warning::marker { content: '⚠ '; }
li.warning::marker, .warning strong { color: #a84a00; }
.remedy { display: block; }
.made { display: grid; grid-template-columns: fit-content(30%) minmax(0, 1fr); gap: 0.3rem 1rem; }
.made dt { min-width: 5.5rem; }
dt, dd { margin: 0; overflow-wrap: anywhere; }
code, pre { font-size: 0.85em; white-space: pre-wrap; overflow-wrap: anywhere; }
pre { padding: 0.6rem; background: #f4f5f6; }
.decision, .table, li, dl { break-inside: avoid; }
@media (max-width: 30rem) {
  h1, .decision h2 { font-size: 1.05rem; }
  .measure, .decision { font-size: 0.875rem; line-height: 1.35; }
  .decision { margin-top: 0.5rem; padding-left: 0.6rem; }
  .values div { padding: 0.3rem; }
  .values dt + dd { font-size: 1.15em; }
  .verdict { font-size: 1em; }
  th, td { padding: 0.25rem 0.3rem; }
  td + td { white-space: normal; }
  table { font-size: 0.75em; }
  .comparison table { font-size: 0.75em; }
  .comparison tr > :first-child { min-width: 4rem; }
  .comparison th, .comparison td { padding-inline: 0.2rem; }
  .interval, .values dt, .values small { font-size: 0.75em; }
  .made { display: block; }
  .made dd { margin-bottom: 0.4rem; }
}
@media print { .scroll { overflow: visible; } .figures { grid-template-columns: 1fr 1fr; } figcaption { font-size: 0.9em; } }
`;
