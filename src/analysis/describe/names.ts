// What people call the columns of each role. A name only ranks the columns whose values would fit.
import { folded } from '../../input/values/text.js';

/** A name as lower-case words with single spaces: `daysToEvent_2` is `days to event 2`. */
function wordsIn(name: string): string {
  const words = folded(name.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')).match(/\p{L}+|\d+/gu);
  return words?.join(' ') ?? '';
}

/** How well a name fits: 2 if it is one of the `whole` or the `parts`, 1 if it has one of the `parts`, or else 0. */
export type Fit = (name: string) => number;

function called(parts: string, whole = parts): Fit {
  const [all, some] = [new RegExp(`^(${parts}|${whole})$`), new RegExp(`(^| )(${parts})( |$)`)];
  return (name) => (all.test(wordsIn(name)) ? 2 : some.test(wordsIn(name)) ? 1 : 0);
}

const HARMS =
  'died|dead|deceased|death|dth|mortality|event|failure|failed|relapse|recur(rence)?|readmi\\w+|churn(ed)?|default(ed)?|stroke|complications?';

/** Such as `postwt` or `postop`. */
const POST = 'post(?!al|code|erior)\\w*';
const TIME_TO = '(fup?|surv|event|death|os|[dpr]fs|[der])time|(time|days|months|years) to|follow ?up|fu|tte';
const CARE = 'icu|hosp(ital)?|inpatient|vent(ilator|ilation)?|dialysis|oxygen';
const DAYS_IN_CARE = `(${CARE}) (free )?(days|hours|stay)|(days|hours) (in|on) (${CARE})`;

export const NAMES = {
  episode: called(
    '(episode|eps?|traj|trajectory|patient|pat|subject|subj|person|participant|user|customer|unit) ?(id|no|index)|id|identifier',
    'episode|trajectory|patient|subject|person|participant|user|customer|unit|seqn|seqno|pid|usubjid|mrn',
  ),
  step: called('step|period|visit|wave|t?start', 't|time|timestep|timestamp|date|year|month|week|day|age'),
  start: called('t?start|starttime'),
  action: called(
    'actions?|treat|treated|treatment|trt|tx|rx|arm|exposure|exposed|intervention|decision|choice|drug|dose|therapy|surgery|transplant|chemo|variant|item|widget|banner|creative|offer',
    'a|z|w|d|t',
  ),
  reward: called(
    `rewards?|outcome|response|click(ed)?|bought|purchased?|conversion|converted|revenue|profit|surviv(ed|al)|recovered|success|${HARMS}`,
    'y|r|target|return|result|cost|wage|earnings|sales',
  ),
  harm: called(`${HARMS}|cost|loss|status|fustat|delta|bad|poor|worse(ned)?`),
  /** A harm's absence, or the wait for it. */
  spared: called(`(no|not|without|(time|days|months|years) to) (${HARMS})|(${HARMS}) free`),
  /** A label such as `Not cured`. */
  negated: called('no|not|non|never|without|free|un(successful|favou?rable|employed|resolved)'),
  event: called(HARMS, 'status|fustat|delta'),
  followUp: called(
    `${TIME_TO}|(surv|survival|os|pfs|event) (time|days|months|years)|t?stop`,
    'time|days|weeks|months|years|duration',
  ),
  terminal: called('(is )?(dones?|terminals?|terminateds?|terminations?)'),
  truncated: called('timeouts?|truncateds?|truncations?'),
  cluster: called('(site|hospital|clinic|cent(re|er)|school|cluster|village|store)( id)?'),
  code: called('zip|zipcode|postcode|postal|fips|code|site|hospital|clinic|cent(re|er)|region|id'),
  /** Nobody decides these. */
  trait: called('sex|gender|male|female|race|ethnicity|black|white|hisp(an|anic)?|married|age|education'),
  later: called(
    `${POST}|${TIME_TO}|after|final|end|endtime|next|new obs|later|discharged?|los|length of stay|${DAYS_IN_CARE}|change|` +
      `drop ?out|dropped|lost|ltfu|censor(ed)?|adheren\\w+|complian\\w+|outcome|response|rewards?|surviv\\w+|${HARMS}`,
    'y( \\d+)?|status|result',
  ),
  /** An outcome, for want of a better name. */
  afterwards: called(`${POST}|after|final|change`, 'status'),
  /** These outweigh a word such as "stroke". */
  earlier: called('pre(wt|op|test)?|prior|previous|prev|past|history|hx|before|base|baseline|bl|lag'),
  model: called('pred|predicted|prediction|recommended|recommendation'),
  rowNumber: called('unnamed 0|index level 0|rownames?', 'index|row|x|v 1'),
  untreated: called(
    '0|no|n|false|f|none|control|ctrl|placebo|wait|untreated|unexposed|obs|cont|usual|standard|sham|off',
  ),
} satisfies Record<string, Fit>;
