import type { ConfoundedEnvironment, Level } from '../../../environments/mdp.js';
import { inlineData, type Layer } from '../layer.js';
import { numberText } from '../text.js';
import { DISTINCT, FONT_SIZE, INK, type Spec, themed } from '../theme.js';

interface Edge {
  readonly from: number;
  readonly to: number;
  readonly probability: number;
}

type Spot = { x: number; y: number };

const SIZE = { width: 320, height: 250 };
const CENTRE = { x: 160, y: 105 };
const RING = 98;
const RADIUS = 32;
const ARROW = 7;

/** A diagram for each `u` of a small environment whose actions change nothing. Likelier arrows are wider. */
export function transitionsFigure(
  { levels, rewards, terminal }: ConfoundedEnvironment,
  states: readonly string[],
): Spec {
  const bearing = (state: number): number => 2 * Math.PI * ((state - 0.5) / states.length - 0.25);
  const spots = states.map((_, state) => toward(CENTRE, bearing(state), RING));
  const [[pay]] = rewards;
  const nodes = inlineData(
    states.map((name, state) => ({
      ...spots[state],
      text: [name, `${pay[state] > 0 ? '+' : ''}${numberText(pay[state])}`],
    })),
  );
  const position = {
    x: { field: 'x', type: 'quantitative', scale: null },
    y: { field: 'y', type: 'quantitative', scale: null },
  } as const;
  const text = { field: 'text' };

  const panel = ({ transitions }: Level): Layer[] => {
    const edges = transitions
      .flatMap(([row], from) => row.map((probability, to): Edge => ({ from, to, probability })))
      .filter(({ from, probability }) => probability > 0 && !terminal.includes(from));
    const bow = (from: number, to: number): number =>
      edges.some((back) => back.from === to && back.to === from) ? 0.3 : 0;
    const arrows = edges.map(({ from, to, probability }) => ({
      ...(from === to ? loop(spots[from], bearing(from)) : arc(spots[from], spots[to], bow(from, to))),
      probability,
    }));
    const paths = arrows.flatMap(({ path, probability }, arrow) =>
      path.map((spot, order) => ({ ...spot, arrow, order, width: 0.8 + 2.4 * probability })),
    );
    const heads = arrows.map(({ path }) => {
      const [before, tip] = path.slice(-2);
      return { ...tip, angle: 90 + (180 / Math.PI) * heading(before, tip) };
    });
    const labels = arrows.map(({ label, probability }) => ({ ...label, text: numberText(probability, 3) }));
    return [
      {
        data: inlineData(paths),
        mark: { type: 'line', color: DISTINCT[0] },
        encoding: {
          ...position,
          detail: { field: 'arrow' },
          order: { field: 'order' },
          size: { field: 'width', type: 'quantitative', scale: null },
        },
      },
      {
        data: inlineData(heads),
        mark: { type: 'point', shape: 'triangle', filled: true, size: 110, opacity: 1, color: DISTINCT[0] },
        encoding: { ...position, angle: { field: 'angle', type: 'quantitative', scale: null } },
      },
      { data: inlineData(labels), mark: { type: 'text', fontSize: FONT_SIZE }, encoding: { ...position, text } },
      {
        data: nodes,
        mark: { type: 'circle', size: (2 * RADIUS) ** 2, fill: '#f3f3f3', stroke: INK, strokeWidth: 1, opacity: 1 },
        encoding: position,
      },
      { data: nodes, mark: { type: 'text', fontSize: FONT_SIZE, dy: -6 }, encoding: { ...position, text } },
    ];
  };
  return themed({ hconcat: levels.map((level, u) => ({ title: `u = ${u}`, ...SIZE, layer: panel(level) })) });
}

const heading = (from: Spot, to: Spot): number => Math.atan2(to.y - from.y, to.x - from.x);
const toward = ({ x, y }: Spot, angle: number, distance: number): Spot => ({
  x: x + distance * Math.cos(angle),
  y: y + distance * Math.sin(angle),
});

/** Bows to its left by an angle, so that an arrow coming back does not cover it. */
function arc(from: Spot, to: Spot, bow: number): { path: Spot[]; label: Spot } {
  const [out, back] = [heading(from, to) - bow, heading(to, from) + bow];
  const path = bezier([from, out, 60], [to, back, 60]);
  return { path, label: toward(path[path.length >> 1], heading(from, to) - Math.PI / 2, 15) };
}

function loop(spot: Spot, outward: number): { path: Spot[]; label: Spot } {
  const path = bezier([spot, outward - 0.45, 78], [spot, outward + 0.45, 78]);
  return { path, label: toward(spot, outward, 77) };
}

type End = [node: Spot, angle: number, reach: number];

/** A cubic from one node's rim to just short of another's, leaving and arriving at the given angles. */
function bezier([from, out, outReach]: End, [to, back, backReach]: End): Spot[] {
  const controls = [
    toward(from, out, RADIUS),
    toward(from, out, outReach),
    toward(to, back, backReach),
    toward(to, back, RADIUS + ARROW),
  ];
  return Array.from({ length: 21 }, (_, step) => {
    const t = step / 20;
    const weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t ** 3];
    const along = (axis: keyof Spot): number => controls.reduce((sum, spot, i) => sum + weights[i] * spot[axis], 0);
    return { x: along('x'), y: along('y') };
  });
}
