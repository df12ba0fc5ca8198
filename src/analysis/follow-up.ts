// One decision with a follow-up time, as a log of single decisions whose reward is the outcome by the horizon.
import { inOrderOfTime, isCensoredBefore, startOfThinTail } from '../inference/censoring/subjects.js';
import { censoringWeights } from '../inference/censoring/weights.js';
import type { FollowUp } from '../inference/evaluation.js';
import type { Log } from '../input/log.js';
import { quoted } from '../input/wording.js';
import { CENSORED, END, type Feature } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import { perObject, remembered } from '../model/memo.js';
import type { Policy } from '../model/policy.js';
import { gathered } from '../model/sort.js';
import { indicesWhere } from '../model/strata.js';
import { subset } from '../model/subset.js';

export interface AtHorizon {
  /** Those who were censored before the horizon are left out, and the others' weights stand for them. */
  readonly data: Log;
  readonly followUp: FollowUp;
  /** A policy that was applied to all the subjects, for those who are left. */
  readonly narrowed: <P extends Policy>(policy: P) => P;
}

const horizonsOf = perObject((_log: Log) => new Map<string, AtHorizon>());

/**
 * Methods then see one step, so a hidden factor acts once and a lottery is drawn once. By default the horizon is the
 * longest time or, if the tail is thin, a round time before that.
 */
export function atHorizon(log: Log, wanted: number | undefined, discount: number): AtHorizon {
  return remembered(horizonsOf(log), `${wanted} ${discount}`, () => {
    const { column, time, isRate } = log.followUpTimes!;
    const { episodes } = log;
    const subjects = { episodes, time };
    const order = inOrderOfTime(subjects);
    const longest = time[order.at(-1)!];
    if (longest === 0) throw new InputError(`Every follow-up time in ${quoted(column)} is 0. Check --stop.`);
    const tail = Math.max(startOfThinTail(subjects, order), time[order.find((subject) => time[subject] > 0)!]);
    const supported = tail < longest ? roundedDown(tail) : longest;
    const horizon = wanted ?? supported;

    const { weight, unfollowed } = censoringWeights(subjects, order, horizon);
    if (!unfollowed.includes(0)) {
      throw new InputError(
        `Nobody is followed to the horizon of ${horizon}: the longest ${quoted(column)} is ${longest}. Give --horizon ${supported} or less.`,
      );
    }
    const kept = indicesWhere(time.length, (subject) => weight[subject] > 0);
    const reward = episodes.reward.map((amount, subject) => {
      if (unfollowed[subject]) return 0;
      if (isRate) return amount * discountedTime(Math.min(time[subject], horizon), discount);
      return time[subject] <= horizon ? amount * discount ** time[subject] : 0;
    });
    const complete = {
      ...episodes,
      reward,
      next: Int32Array.from(unfollowed, (isLost) => (isLost ? CENSORED : END)),
      lost: unfollowed.includes(1) ? unfollowed : undefined,
      weight: kept.length < time.length ? weight.map((own) => (own * kept.length) / time.length) : episodes.weight,
    };

    const count = (test: (subject: number) => boolean): number => indicesWhere(time.length, test).length;
    const ended = count((subject) => episodes.next[subject] === END && time[subject] <= horizon);
    const censored = count((subject) => isCensoredBefore(subjects, subject, horizon));
    const atRisk = time.length - ended - censored;
    return {
      data: withRows({ ...log, episodes: complete }, kept),
      followUp: { column, horizon, isRate, ended, censored, atRisk, ...(tail < longest && { thinAfter: tail }) },
      narrowed: perObject((policy: Policy) =>
        policy.keyOfRow ? { ...policy, keyOfRow: gathered(policy.keyOfRow, kept) } : policy,
      ) as AtHorizon['narrowed'],
    };
  });
}

/** The integral of discount^t from 0. */
function discountedTime(time: number, discount: number): number {
  return discount === 1 ? time : Math.expm1(time * Math.log(discount)) / Math.log(discount);
}

/** To two digits. */
function roundedDown(time: number): number {
  const unit = 10 ** (Math.floor(Math.log10(time)) - 1);
  return Math.min(time, Number((Math.floor(time / unit + 1e-9) * unit).toPrecision(2)));
}

function withRows(log: Log, rows: Int32Array): Log {
  const at = <T extends Feature>(feature: T): T => ({ ...feature, values: gathered(feature.values, rows) });
  return {
    ...log,
    episodes: subset(log.episodes, rows),
    followUpTimes: undefined,
    ownCovariates: log.ownCovariates.map(at),
    policyColumns: new Map([...log.policyColumns].map(([name, column]) => [name, at(column)])),
    benchmarkColumns: log.benchmarkColumns.map((column) => ({ ...column, level: gathered(column.level, rows) })),
    episodeLabel: (episode) => log.episodeLabel(rows[episode]),
    error: (message, row) => log.error(message, rows[row]),
  };
}
