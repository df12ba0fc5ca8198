import type { ConfoundedEnvironment, Level } from '../../environments/mdp.js';
import { numberText } from '../words/format.js';
import { layerOf, type Marks } from './marks.js';
import { DISTINCT, FONT_SIZE, INK, type Spec, themed } from './theme.js';

/** In pixels. */
type Spot = { x: number; y: number };

const SIZE = { width: 320, height: 250 };
const CENTRE = { x: 160, y: 105 };
const RING = 98;
const RADIUS = 32;
const ARROW = 7;
const PIXELS = {
  x: { field: 'x', type: 'quantitative', scale: null },
  y: { field: 'y', type: 'quantitative', scale: null },
} as const;

/** A diagram for each `u` of a small environment whose actions change nothing. Likelier arrows are wider. */
export function transitionsFigure(
  { levels, rewards, terminal }: ConfoundedEnvironment,
  states: readonly string[],
): Spec {
  const bearing = (state: number): number => 2 * Math.PI * ((state - 0.5) / states.length - 0.25);
  const spots = states.map((_, state) => toward(CENTRE, bearing(state), RING));
  const [[pay]] = rewards;
  const names = states.map((name, state) => ({
    ...spots[state],
    text: [name, `${pay[state] > 0 ? '+' : ''}${numberText(pay[state])}`],
  }));

  const diagram = ({ transitions }: Level): Marks[] => {
    const chance = (from: number, to: number): number => (terminal.includes(from) ? 0 : transitions[from][0][to]);
    const arrows = spots.flatMap((start, from) =>
      spots.flatMap((end, to) => {
        const shape = from === to ? loop(start, bearing(from)) : arc(start, end, chance(to, from) > 0 ? 0.3 : 0);
        return chance(from, to) > 0 ? { ...shape, probability: chance(from, to) } : [];
      }),
    );
    const shafts = arrows.flatMap(({ path, probability }, detail) =>
      path.map((spot, order) => ({ ...spot, detail, order, size: 0.8 + 2.4 * probability })),
    );
    const heads = arrows.map(({ path: [, , before, tip] }) => ({
      ...tip,
      angle: 90 + (180 / Math.PI) * heading(before, tip),
    }));
    const labels = arrows.map(({ label, probability }) => ({ ...label, text: numberText(probability, 3) }));
    const color = DISTINCT[0];
    return [
      { mark: { type: 'line', color, interpolate: 'basis' }, rows: shafts },
      { mark: { type: 'point', shape: 'triangle', filled: true, size: 110, opacity: 1, color }, rows: heads },
      { mark: { type: 'text', fontSize: FONT_SIZE }, rows: labels },
      { mark: { type: 'circle', size: (2 * RADIUS) ** 2, fill: '#f3f3f3', stroke: INK, strokeWidth: 1 }, rows: spots },
      { mark: { type: 'text', fontSize: FONT_SIZE, dy: -6 }, rows: names },
    ];
  };
  const panels = levels.map((level) => diagram(level).map((marks) => layerOf(marks, PIXELS)));
  return themed({ hconcat: panels.map((layer, u) => ({ title: `u = ${u}`, ...SIZE, layer })) });
}

const heading = (from: Spot, to: Spot): number => Math.atan2(to.y - from.y, to.x - from.x);
const toward = ({ x, y }: Spot, angle: number, distance: number): Spot => ({
  x: x + distance * Math.cos(angle),
  y: y + distance * Math.sin(angle),
});

/** The four control points of a spline from one state's rim to just short of another's, and where its label goes. */
interface Arrow {
  readonly path: Spot[];
  readonly label: Spot;
}

/** Bows to its left by an angle, so that an arrow coming back does not cover it. */
function arc(from: Spot, to: Spot, bow: number): Arrow {
  const path = controls(from, heading(from, to) - bow, to, heading(to, from) + bow, 60);
  const middle = { x: (path[1].x + path[2].x) / 2, y: (path[1].y + path[2].y) / 2 };
  return { path, label: toward(middle, heading(from, to) - Math.PI / 2, 14) };
}

function loop(spot: Spot, outward: number): Arrow {
  return { path: controls(spot, outward - 0.45, spot, outward + 0.45, 65), label: toward(spot, outward, 77) };
}

function controls(from: Spot, out: number, to: Spot, back: number, reach: number): Spot[] {
  return [
    toward(from, out, RADIUS),
    toward(from, out, reach),
    toward(to, back, reach),
    toward(to, back, RADIUS + ARROW),
  ];
}
