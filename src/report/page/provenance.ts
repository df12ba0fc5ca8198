import type { Evaluation } from '../../inference/evaluation.js';
import { type Content, type Markup, markup } from '../figures/page.js';
import { section } from './parts.js';

const METHODS: Record<Evaluation['method'], string> = {
  'any-confounder': 'Bounds for any hidden factor, extending Bruns-Smith (2021)',
  'robust-mdp': 'The s-rectangular robust MDP of Bruns-Smith (2021)',
  nkyb: 'The bounds of Namkoong, Keramati, Yadlowsky and Brunskill (2020)',
};

/** All that is needed to get the same report again. It has no date, so that it then has the same bytes. */
export function provenanceSection({ data, method, bootstrap, seed }: Evaluation): Markup {
  const entry = (term: string, detail: Content): Markup => markup`\n<dt>${term}</dt><dd>${detail}</dd>`;
  const entries = [
    entry('Data', data.description),
    data.files.map(({ name, sha256 }) => entry(name, markup`<code>SHA-256 ${sha256}</code>`)),
    entry('Method', METHODS[method]),
    entry('Resamples', bootstrap?.replicates ?? 'none'),
    entry('Seed', seed),
    data.command !== undefined && entry('Command', markup`<code>${data.command}</code>`),
  ];
  return section('How this was made', markup`<dl>${entries}</dl>`);
}
