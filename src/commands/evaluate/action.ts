import { isPolicyRule } from '../../input/policies/source.js';
import { pointingToDescribe } from '../describe/pointer.js';
import { csvChunks } from '../../report/csv.js';
import { evaluationCsv, evaluationJson } from '../../report/export.js';
import { summary } from '../../report/terminal/summary.js';
import { checkAgainstPiped, checkFolder, checkOutputs, writeOutput } from '../output-files.js';
import { NODE } from '../node-platform.js';
import { analysisJson, readAnalysis } from './stored-files.js';
import { evaluateOn } from '../../analysis/evaluate.js';
import type { DetailStream } from '../../analysis/context.js';
import { terminalListeners } from './listeners.js';
import type { Analysis } from '../../analysis/options.js';
import { PIPED } from '../../analysis/provenance.js';

export interface EvaluateFlags extends Partial<Analysis> {
  readonly analysis?: string;
  readonly json?: boolean;
  readonly diagnostics?: boolean;
  readonly report?: string;
  readonly figures?: string;
  readonly csv?: string;
  readonly details?: string;
  readonly save?: string;
  readonly workers?: number;
}

export async function runEvaluate(log: string | undefined, flags: EvaluateFlags): Promise<void> {
  const { analysis: saved, json, diagnostics, report, figures, csv, details, save, workers, ...given } = flags;
  const analysis = {
    ...(saved === undefined ? {} : await readAnalysis(saved)),
    ...(log === undefined ? {} : { log }),
    ...given,
  } as Analysis;

  const policies = [analysis.policy, analysis.baseline].flat();
  const policyFiles = policies.filter((source) => typeof source === 'string' && !isPolicyRule(source));
  // An analysis may be saved over itself, which is how its options are changed.
  const inputs = [analysis.log, analysis.table, analysis.initial, ...policyFiles];
  checkOutputs({ report, csv, details, save }, inputs);
  checkOutputs({ report, csv, details }, [saved]);

  if (figures !== undefined) checkFolder('figures', figures);

  const isPlotted = report !== undefined || figures !== undefined;
  const brief = !json && !diagnostics && !isPlotted;
  let detailStream!: DetailStream;
  const evaluation = await evaluateOn(NODE)(analysis, {
    ...terminalListeners(),
    workers,
    brief,
    summaryOnly: brief && csv === undefined,
    surface: isPlotted,
    onDetailStream: details === undefined ? undefined : (stream) => (detailStream = stream),
  }).catch((error: unknown) => {
    throw pointingToDescribe(error, analysis);
  });

  const piped = evaluation.data.files.find(({ name }) => name === PIPED);
  if (piped) await checkAgainstPiped({ report, csv, details, save }, piped.sha256);

  process.stdout.write(
    json ? evaluationJson(evaluation) : summary(evaluation, { diagnostics, columns: process.stdout.columns }),
  );
  if (save !== undefined) await writeOutput(save, analysisJson(analysis, save));
  if (csv !== undefined) await writeOutput(csv, evaluationCsv(evaluation));
  if (details !== undefined) await writeOutput(details, csvChunks(detailStream.columns, detailStream.batches));
  if (report !== undefined) {
    const { reportPage } = await import('../../report/page/page.js');
    await writeOutput(report, await reportPage(evaluation));
  }
  if (figures !== undefined) {
    const { writeFigures } = await import('./figure-files.js');
    await writeFigures(figures, evaluation, [...inputs, saved, save, csv, details, report]);
  }
  if (evaluation.verification?.passed === false) throw new Error('GLPK disagrees with these bounds. Do not use them.');
}
