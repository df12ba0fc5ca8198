import { type Environment, normalised, tabulated, type TransitionTable } from './mdp.js';

// Bruns-Smith (2021), appendix B.1 and B.3; the last three adapt Voloshin, Le, Jiang and Yue (2019).

type Move = readonly [next: number, probability: number];

function transitionTable(
  states: number,
  actions: number,
  moves: (state: number, action: number) => readonly Move[],
): TransitionTable {
  return tabulated(states, (state) =>
    tabulated(actions, (action) => {
      const row = tabulated(states, () => 0);
      for (const [next, probability] of moves(state, action)) row[next] += probability;
      return row;
    }),
  );
}

function rewardTable(states: number, actions: number, pay: (state: number, next: number) => number): TransitionTable {
  return tabulated(states, (state) => tabulated(actions, () => tabulated(states, (next) => pay(state, next))));
}

export const TOY_STATES = ['Neutral', 'Bad', 'Good'] as const;

/** Actions change nothing, yet the log makes one of them look better. */
export function toy({ theta = 0.1, phi = 0.25 } = {}): Environment {
  const good = 2;
  const staying = (stay: number, leave: number): TransitionTable =>
    transitionTable(3, 2, (state) =>
      state === good
        ? [[good, 1]]
        : [
            [state, stay],
            [1 - state, 0.1],
            [good, leave],
          ],
    );
  const levels = [
    { prior: 0.5, behaviour: tabulated(3, () => [1 - phi, phi]), transitions: staying(0.9 - theta, theta) },
    { prior: 0.5, behaviour: tabulated(3, () => [phi, 1 - phi]), transitions: staying(theta, 0.9 - theta) },
  ];
  return {
    name: 'toy',
    transitions: staying(0.45, 0.45),
    rewards: rewardTable(3, 2, (_, next) => [0, -1, 1][next]),
    start: [0.5, 0.5, 0],
    terminal: [good],
    behaviour: tabulated(3, () => [0.5, 0.5]),
    evaluation: tabulated(3, () => [0.3, 0.7]),
    transformation: { by: 'levels', levels },
    horizon: 5,
    discount: 0.98,
  };
}

/** Layers of one odd and one even state; action 0 aims at the odd one. */
export function opeGraph({ layers = 3, slip = 0.25, strength = 0.23, shift = 0.3 } = {}): Environment {
  const last = 2 * layers + 1;
  const states = last + 1;
  const parityPay = (state: number): number => (state % 2 === 1 ? -1 : 1);
  return {
    name: 'ope-graph',
    transitions: transitionTable(states, 2, (state, action) => {
      const odd = 2 * Math.ceil(state / 2) + 1;
      if (odd >= last) return [[last, 1]];
      return [
        [odd + action, 1 - slip],
        [odd + 1 - action, slip],
      ];
    }),
    rewards: rewardTable(states, 2, (state, next) => (next === last ? -parityPay(state) : parityPay(next))),
    start: tabulated(states, (state) => Number(state === 0)),
    terminal: [last],
    behaviour: tabulated(states, () => [0.6, 0.4]),
    evaluation: tabulated(states, () => [0.3, 0.7]),
    transformation: { by: 'reward', strength, shift },
    horizon: layers + 1,
    discount: 0.99,
  };
}

/** A chain whose right end stops the cost of one per step. */
export function opeMc({ left = 10, right = 10, slip = 0, strength = 0.6, shift = 0.3 } = {}): Environment {
  const last = left + right + 1;
  const states = last + 1;
  const moved = (state: number, direction: number): number => Math.max(0, Math.min(last, state + direction));
  return {
    name: 'ope-mc',
    transitions: transitionTable(states, 2, (state, action) => [
      [moved(state, 2 * action - 1), 1 - slip],
      [moved(state, 1 - 2 * action), slip],
    ]),
    rewards: rewardTable(states, 2, () => -1),
    start: tabulated(states, (state) => Number(state === left)),
    terminal: [last],
    behaviour: tabulated(states, () => [0.6, 0.4]),
    evaluation: tabulated(states, () => [0.15, 0.85]),
    transformation: { by: 'value', strength, shift },
    horizon: 20,
    discount: 0.99,
  };
}

const GRID_PAY = [
  [-0.01, -0.01, -0.01, -0.01],
  [-0.01, -0.01, -0.005, -0.5],
  [-0.01, -0.5, -0.01, -0.5],
  [-0.01, -0.5, -0.005, 1],
];
/** Left, right, up and down, as changes of row and column. */
const GRID_MOVES = [
  [0, -1],
  [0, 1],
  [-1, 0],
  [1, 0],
];

/** A four by four grid with holes around its goal. With `goalEnds` off, the goal is a cell like any other. */
export function opeGridworld({ slip = 0.04, goalEnds = true, strength = 0.6, shift = 0.2 } = {}): Environment {
  const side = GRID_PAY.length;
  const states = side * side;
  const pay = GRID_PAY.flat();
  const inside = (position: number): number => Math.max(0, Math.min(side - 1, position));
  return {
    name: 'ope-gridworld',
    transitions: transitionTable(states, 4, (state, action) =>
      GRID_MOVES.map(([down, across], move) => [
        side * inside(Math.floor(state / side) + down) + inside((state % side) + across),
        move === action ? 1 - 3 * slip : slip,
      ]),
    ),
    rewards: rewardTable(states, 4, (_, next) => pay[next]),
    start: normalised(tabulated(states, (state) => Number(state < side || state % side === 0))),
    terminal: goalEnds ? [states - 1] : [],
    behaviour: tabulated(states, () => [0.4, 0.1, 0.1, 0.4]),
    evaluation: tabulated(states, () => [0.4, 0.1, 0.4, 0.1]),
    transformation: { by: 'value', strength, shift },
    horizon: 8,
    discount: 0.99,
  };
}
