import { DISTINCT, MUTED } from '../figures/theme.js';

export const REPORT_STYLE = `
h3 { font-size: 1rem; margin: 1.4rem 0 0.4rem; }
.verdict { margin: 0.8rem 0; padding: 0.7rem 1rem; border-left: 4px solid ${DISTINCT[0]}; background: #f2f7fb; font-size: 1.1em; }
.verdict.doubtful { border-color: ${DISTINCT[1]}; background: #fdf4ee; }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(19rem, 100%), 1fr)); gap: 0 1.5rem; }
.figures figure { display: grid; grid-row: span 2; grid-template: subgrid / minmax(0, 1fr); max-width: 26rem; }
.tables { display: flex; flex-wrap: wrap; gap: 0 2rem; }
.scroll { overflow-x: auto; margin: 0.7rem 0; }
table { border-collapse: collapse; font-size: 0.82em; font-variant-numeric: tabular-nums; }
caption { text-align: left; font-weight: 600; padding-bottom: 0.3rem; }
th, td { padding: 0.15rem 0.5rem; border-bottom: 1px solid #e4e4e4; text-align: right; }
th { vertical-align: bottom; font-weight: 600; }
td + td { white-space: nowrap; }
tr > :first-child { padding-left: 0; text-align: left; }
li { margin: 0.4rem 0; }
.warning strong { color: #a84a00; }
.remedy, dt { color: ${MUTED}; }
.remedy { display: block; }
dl { display: grid; grid-template-columns: fit-content(30%) minmax(0, 1fr); gap: 0.3rem 1rem; }
dt, dd { margin: 0; overflow-wrap: anywhere; }
dt { min-width: 5.5rem; }
code { font-size: 0.85em; white-space: pre-wrap; }
.verdict, .scroll, li, dl { break-inside: avoid; }
@media (max-width: 30rem) { th, td { padding: 0.2rem 0.3rem; } }
@media print { .scroll { overflow: visible; } .figures { grid-template-columns: 1fr 1fr; } figcaption { font-size: 0.9em; } }
`;
