import type { ColumnSummary, Description, Role, Suggestion } from '../../analysis/describe/description.js';
import { flag } from '../../analysis/options.js';
import { commandFor } from '../../analysis/provenance.js';
import { DAY } from '../../input/values/dates.js';
import { counted, grouped, printable } from '../../input/wording.js';
import { aligned, wrapped } from '../../report/terminal/text.js';

const BARS = '▁▂▃▄▅▆▇█';
const VALUES_SHOWN = 3;
const LONG_LABEL = /^(.{15}).{2,}$/su;

const SHAPES: Record<Suggestion['shape'], string> = {
  decision: 'one decision',
  'follow-up': 'one decision with a follow-up time',
  panel: 'one step of an episode',
  wide: 'a whole episode, with a column for each period',
  table: 'a count of outcomes, as in a table',
};
const ROLES: Partial<Record<Role, string>> = { nextState: 'next state', later: 'recorded later?' };
const PLACEHOLDERS: Record<Suggestion['missing'][number], string> = {
  action: 'COLUMN',
  reward: 'COLUMN',
  policy: 'RULE',
  initial: 'FILE',
  horizon: 'STEPS',
};

export function suggestedCommand(log: string, { shape, options, missing }: Suggestion): string {
  return commandFor('evaluate', {
    [shape === 'table' ? 'table' : 'log']: /^-./.test(log) ? `./${log}` : log,
    ...options,
    covariates: options.covariates && [options.covariates].flat().join(),
    ...Object.fromEntries(missing.map((option) => [option, PLACEHOLDERS[option]])),
  });
}

export function descriptionText(log: string, description: Description, refusal?: string, width?: number): string {
  const { file, rows, columns, suggestion } = description;
  const { shape, roles, checks, missing } = suggestion;
  const roleOf = new Map(roles.flatMap((cast) => cast.columns.map((name) => [name, cast])));
  const table = columns.map((column) => {
    const { role = 'unused', reason } = roleOf.get(column.name) ?? {};
    const why = reason && ['later', 'unused', 'covariate'].includes(role) ? `: ${reason}` : '';
    const kind = column.unit ? `number (${column.unit})` : column.kind;
    return [
      column.name,
      kind,
      grouped(column.blanks),
      valuesOf(column, rows),
      shape === 'table' ? '' : (ROLES[role] ?? role) + why,
    ];
  });
  const bullets = (heading: string, texts: readonly string[]): string[] =>
    texts.length === 0 ? [] : [[heading, ...texts.map((text) => wrapped(`- ${text}`, width, '  '))].join('\n')];
  const unread = columns.filter(({ name }) => roleOf.get(name)?.role === 'unused').flatMap(({ fault }) => fault ?? []);
  const blanks = missing.map((option) => `${flag(option)} ${PLACEHOLDERS[option]}`).join(', ');
  const paragraphs = [
    wrapped(
      `${file}: ${counted(rows, 'row')} and ${counted(columns.length, 'column')}. A row looks like ${SHAPES[shape]}.`,
      width,
    ),
    aligned([['Column', 'Kind', 'Blank', 'Values', 'Role'], ...table]),
    ...bullets('Not read:', shape === 'table' ? [] : unread),
    missing.length > 0 ? `Fill in ${blanks}, which the file does not show:` : 'A command to start from:',
    `  ${printable(suggestedCommand(log, suggestion))}`,
    ...(refusal ? [wrapped(`It needs one more thing from you. ${refusal}`, width)] : []),
    ...bullets(
      'Check before you rely on it:',
      checks.map(({ option, text }) => `${text} (${flag(option)})`),
    ),
    ...(shape === 'table'
      ? []
      : ['If a role is wrong, give describe the right --action, --reward, --episode, --step or --stop.']),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}

function valuesOf({ kind, commonest, distinct, histogram }: ColumnSummary, rows: number): string {
  if (histogram && (commonest.length === 0 || distinct > VALUES_SHOWN)) {
    const { from, to, counts } = histogram;
    const tallest = Math.max(...counts);
    const bars = counts.map((count) => (count === 0 ? ' ' : BARS[Math.ceil((count / tallest) * BARS.length) - 1]));
    const shown = (value: number): string =>
      kind === 'date'
        ? new Date(value * DAY).toISOString().replace(from >= 0 && to <= 1 ? /.*T|:[^:]*$/g : /T.*/, '')
        : String(Number.isInteger(value) && Math.abs(value) < 1e10 ? value : Number(value.toPrecision(4)));
    return `${shown(from)} ${bars.join('')} ${shown(to)}`;
  }
  const values = commonest.slice(0, VALUES_SHOWN).map(({ label, rows: count }) => {
    const short = label.replace(LONG_LABEL, '$1…');
    const share = (100 * count) / rows;
    return `${short} (${share < 1 || share > 99 ? Number(share.toFixed(1)) : Math.round(share)}%)`;
  });
  const rest = distinct - values.length;
  if (values.length === 0) return distinct === 0 ? '' : counted(distinct, 'value');
  return [...values, ...(rest > 0 ? [`${grouped(rest)} more`] : [])].join(', ');
}
