import test from 'ava';

import { evaluate } from '../../src/index.js';
import { byHand } from './by-hand.js';

const copies = (count, rows) => Array.from({ length: count }, () => rows);
const logOf = (episodes) =>
  episodes.flatMap((rows, episode) => rows.map((row, step) => ({ episode, step, terminal: 0, truncated: 0, ...row })));
const adviceOf = ({ diagnostics }) => diagnostics.findings.map(({ remedy }) => remedy).join(' ');

// A quarter move away, where nothing is logged. The rest end at home, where action 1 was never tried.
const MOVING = logOf(
  [0, 1].flatMap((action) => [
    ...copies(20, [{ state: 'start', action, reward: 1, next_state: 'away', truncated: 1 }]),
    ...copies(60, [
      { state: 'start', action, reward: 0, next_state: 'home' },
      { state: 'home', action: 0, reward: 1, next_state: 'home', terminal: 1 },
    ]),
  ]),
);
const moving = (policy, horizon) => evaluate({ log: MOVING, policy, horizon, fit: 'tables', gamma: [1, 2] });

test('in tables, follow-up that ran out is counted apart from an action that was never tried', async (t) => {
  const { diagnostics } = await moving('always 1', 2);
  t.like(diagnostics.policies[0], { noData: 1, lostToFollowUp: 0.25 });
  const [untried, lost] = diagnostics.findings.filter(({ topic, warning }) => topic === 'data' && warning);
  t.regex(`${untried.text} ${untried.remedy}`, /75% meet a state and action with no data.*as logged/);
  t.regex(`${lost.text} ${lost.remedy}`, /25% outrun follow-up.*shorter --horizon/);
});

test('acting as logged is never urged for follow-up that ran out, and the shorter horizon closes the gap', async (t) => {
  const policy = '1 if state == "start" else as logged';
  const long = await moving(policy, 2);
  t.like(long.diagnostics.policies[0], { noData: 0.25, lostToFollowUp: 0.25 });
  t.regex(adviceOf(long), /shorter --horizon/);
  t.notRegex(adviceOf(long), /as logged/);
  t.like((await moving(policy, 1)).bounds[0], { lower: 0.25, upper: 0.25 });
});

test('in a single decision, outcomes that were all lost ask for no shorter horizon', async (t) => {
  const log = logOf([
    ...copies(30, [{ state: 'a', action: 1, reward: 1, terminal: 1 }]),
    ...copies(30, [{ state: 'a', action: 0, reward: 0, terminal: 1 }]),
    ...copies(20, [{ state: 'b', action: 0, reward: 1, terminal: 1 }]),
    ...copies(20, [{ state: 'b', action: 1, reward: null, truncated: 1 }]),
  ]);
  const result = await evaluate({ log, policy: 'always 1', fit: 'tables', gamma: [1] });
  t.like(result.diagnostics.policies[0], { noData: 0.4, lostToFollowUp: 0.4 });
  t.notRegex(adviceOf(result), /as logged|--horizon/);
});

test('a regression’s loss to follow-up is worded the same way, and two small parts still warn together', (t) => {
  const width = { gamma: 2, delta: Infinity, confounding: 0.1, missingData: 0.5 };
  const lost = byHand({ fit: 'regression', own: { noData: 0.3, lostToFollowUp: 0.3, width } });
  t.regex(adviceOf(lost), /shorter --horizon/);
  t.notRegex(adviceOf(lost), /as logged/);
  const { findings } = byHand({ fit: 'regression', own: { noData: 0.07, lostToFollowUp: 0.04 } }).diagnostics;
  t.like(
    findings.filter(({ warning }) => warning),
    [{ topic: 'data' }],
  );
  t.regex(findings.find(({ warning }) => warning).text, /4% outrun/);
});
