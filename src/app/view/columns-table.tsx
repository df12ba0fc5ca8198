import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import type { ColumnSummary } from '../../analysis/describe/description.js';
import { counted, grouped } from '../../input/wording.js';
import { numberText } from '../../report/words/format.js';
import { USES, usesOf } from './columns.js';
import { usePage } from './context.js';

const FIRST_SHOWN = 14;
const MOST_BARS = 12;
const DAY_MILLISECONDS = 86_400_000;

export function ColumnsTable(): VNode {
  const page = usePage();
  const { columns, rows, suggestion } = page.description!;
  const [showsAll, setShowsAll] = useState(columns.length <= FIRST_SHOWN + 2);
  const uses = usesOf(page);
  const stemOf = (name: string): string => suggestion.roles.find((role) => role.columns.includes(name))?.name ?? name;
  return (
    <section class="card columns">
      <h2>
        Columns{' '}
        <small>
          {counted(columns.length, 'column')}, {counted(rows, 'row')}
        </small>
      </h2>
      <table>
        <thead>
          <tr>
            <th scope="col">Name</th>
            <th scope="col">Values</th>
            <th scope="col">Blanks</th>
            <th scope="col">Used as</th>
          </tr>
        </thead>
        <tbody>
          {(showsAll ? columns : columns.slice(0, FIRST_SHOWN)).map((column) => (
            <tr>
              <th scope="row">
                <bdi>{column.name || '(no name)'}</bdi>{' '}
                <small>
                  {column.kind}
                  {column.unit && `, in ${column.unit}`}
                </small>
              </th>
              <td>
                <Histogram column={column} />
              </td>
              <td class={column.blanks > 0 ? 'has-blanks' : 'help'}>{grouped(column.blanks)}</td>
              <td>
                {[...new Set([column.name, stemOf(column.name)].flatMap(uses))].map((use) => (
                  <span class={`use ${use}`}>{USES[use]}</span>
                ))}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {!showsAll && (
        <button type="button" class="link" onClick={() => setShowsAll(true)}>
          Show all {grouped(columns.length)} columns
        </button>
      )}
    </section>
  );
}

function Histogram({ column }: { column: ColumnSummary }): VNode {
  const { kind, histogram, distinct, commonest } = column;
  const levels = commonest.slice(0, MOST_BARS);
  const counts = histogram?.counts ?? levels.map(({ rows }) => rows);
  const tallest = Math.max(...counts);
  const write = (value: number): string =>
    kind === 'date' ? new Date(value * DAY_MILLISECONDS).toISOString().slice(0, 10) : numberText(value, 4);
  const named = levels.slice(0, 3).map(({ label }) => label);
  const more =
    distinct > named.length
      ? `${named.length > 0 ? ' and ' : ''}${counted(distinct - named.length, named.length > 0 ? 'other' : 'different value')}`
      : '';
  return (
    <>
      <div class={`bars ${histogram ? '' : 'levels'}`} aria-hidden="true">
        {counts.map((count) => (
          <i style={{ height: `${count && Math.max(6, (100 * count) / tallest)}%` }} />
        ))}
      </div>
      <small>{histogram ? `${write(histogram.from)} to ${write(histogram.to)}` : named.join(', ') + more}</small>
    </>
  );
}
