import type { VNode } from 'preact';

import { choosing } from '../state/choices.js';
import { deltaOf, gammaOf } from '../state/errands.js';
import { usePage } from './context.js';
import { Slider } from './inputs.js';

const GAMMAS = [1, 1.05, 1.1, 1.15, 1.2, 1.25, 1.3, 1.4, 1.5, 1.75, 2, 2.5, 3, 4, 5, 7.5, 10];
const DELTAS = [1.1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4, 5, 10, Infinity];

const factor = (value: number): string => (value === Infinity ? 'no limit' : value === 1 ? 'none' : `${value}×`);

/** How strong the hidden factor may be. */
export function StrengthSliders(): VNode {
  const { choices, change, set } = usePage();
  const sliders = [
    {
      id: 'gamma',
      label: 'Γ: its pull on decisions',
      stops: GAMMAS,
      value: gammaOf(choices),
      onValue: (gamma: number) => change(choosing({ gamma })),
    },
    {
      id: 'delta',
      label: 'Δ: its pull on outcomes',
      stops: DELTAS,
      value: deltaOf(choices),
      onValue: (delta: number) => set({ delta: delta < Infinity ? [delta] : undefined }),
    },
  ];
  return (
    <div class="fields">
      {sliders.map(({ label, ...slider }) => (
        <div class="field slider" key={slider.id}>
          <label for={slider.id}>{label}</label>
          <b aria-hidden="true">{factor(slider.value)}</b>
          <Slider {...slider} write={factor} />
        </div>
      ))}
    </div>
  );
}
