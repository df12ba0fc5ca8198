import type { Evaluation } from '../../inference/evaluation.js';
import { grouped } from '../../input/wording.js';
import type { CovariateReading } from '../../model/episodes.js';
import { type Content, markup } from '../html.js';
import { section, table } from './parts.js';

/** How each covariate was read, since a measurement taken for categories is hardly adjusted for. */
export function covariatesSection({ data: { covariates = [] } }: Evaluation): Content {
  return (
    covariates.length > 0 &&
    section(
      'What was adjusted for',
      table('The covariates', covariates, [
        ['Covariate', ({ name }) => name],
        ['Read as', (covariate) => markup`<div>${readingText(covariate)}</div>`],
        ['Blank rows', ({ blanks }) => grouped(blanks)],
      ]),
    )
  );
}

function readingText({ kind, levels, unit, combines }: CovariateReading): string {
  const reading = levels === undefined || levels === 1 ? `a ${kind}` : `${grouped(levels)} categories`;
  return [reading, unit && `in ${unit}`, combines && `computed from ${combines.join(' and ')}`]
    .filter(Boolean)
    .join(', ');
}
