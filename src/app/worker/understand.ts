import { methodRequest } from '../../analysis/choose-method.js';
import type { Context } from '../../analysis/context.js';
import { type Evidence, readEvidence } from '../../analysis/evidence.js';
import { checkAnalysis, withDefaults } from '../../analysis/options.js';
import { changesOf } from '../../inference/changes.js';
import { WITHHELD } from '../../inference/evaluation.js';
import { shownLabels } from '../../inference/privacy.js';
import { describeAccounting, describeCovariates } from '../../input/episodes/accounting.js';
import type { Sample } from '../../methods/method.js';
import { dataSample } from '../../methods/sample.js';
import { InputError } from '../../model/errors.js';
import { followUpSentence } from '../../report/words/follow-up.js';
import { IN_WORKER } from './platform.js';
import type { Options, Understanding } from './protocol.js';

/** Reads the log as `evaluate` will, and then tries each policy alone, so that a fault is known to be its own. */
export async function understand(
  options: Options,
  tools: Context['options'],
  emit: (part: Understanding) => void,
): Promise<Understanding> {
  const read = async (policy: string): Promise<Evidence> => {
    const checked = checkAnalysis({ ...options, policy, baseline: undefined });
    return (
      await readEvidence(withDefaults(checked), methodRequest(checked), { options: tools, platform: IN_WORKER })
    )[0];
  };
  const plain = await read('as logged');
  const { data, followUp } = plain;
  let understanding: Understanding = {
    rows: data.accounting.rows,
    episodes: data.accounting.episodes,
    actions: shownLabels(data.labels, sampleOf(plain), []).actions.filter((label) => label !== WITHHELD),
    actionCount: data.labels.actions.length,
    sentences: [
      describeAccounting(data.accounting),
      ...(followUp ? [followUpSentence(followUp)] : []),
      ...describeCovariates('episodes' in data ? data.covariateReadings : []),
    ],
    policies: [],
  };
  for (const source of [options.policy ?? [], options.baseline ?? []].flat() as string[]) {
    emit(understanding);
    const tried = await read(source).then(departure, (error: unknown) => {
      if (error instanceof InputError) return { fault: error.message };
      throw error;
    });
    understanding = { ...understanding, policies: [...understanding.policies, tried] };
  }
  return understanding;
}

function departure(evidence: Evidence): { departs: number } {
  const { policies, practice, data } = evidence;
  return { departs: changesOf(policies[0], practice, sampleOf(evidence), data.labels).decisions };
}

function sampleOf({ data }: Evidence): Sample {
  return dataSample('model' in data ? data.model : { episodes: data.episodes, time: 'pooled' }, []);
}
