import type { Evaluation } from '../../inference/evaluation.js';
import { isPolicyRule } from '../../input/policy.js';
import { printable } from '../../input/wording.js';
import type { Analysis } from './analysis.js';
import { analysisJson, readAnalysis } from './analysis-file.js';
import { evaluate } from './evaluate.js';
import { evaluationCsv, evaluationJson } from '../../report/export.js';
import { checkOutputs, writeOutput } from '../output-files.js';
import { summary } from '../../report/terminal/summary.js';
import { commandLine } from '../../report/terminal/text.js';

export interface EvaluateFlags extends Partial<Analysis> {
  readonly analysis?: string;
  readonly json?: boolean;
  readonly diagnostics?: boolean;
  readonly report?: string;
  readonly csv?: string;
  readonly save?: string;
  readonly workers?: number;
}

export async function runEvaluate(log: string | undefined, flags: EvaluateFlags): Promise<void> {
  const { analysis: saved, json, diagnostics, report, csv, save, workers, ...given } = flags;
  const analysis = {
    ...(saved === undefined ? {} : await readAnalysis(saved)),
    ...(log === undefined ? {} : { log }),
    ...given,
  } as Analysis;
  const policyFiles = [analysis.policy].flat().filter((source) => typeof source === 'string' && !isPolicyRule(source));
  // An analysis may be saved over itself, which is how its options are changed.
  checkOutputs({ report, csv, save }, [analysis.log, analysis.table, analysis.initial, ...policyFiles]);
  checkOutputs({ report, csv }, [saved]);

  const result = await evaluate(analysis, {
    workers,
    surface: report !== undefined,
    onRead: ({ description }) => process.stderr.write(`${printable(description)}\n`),
  });
  const evaluation: Evaluation = { ...result, data: { ...result.data, command: commandLine(process.argv.slice(2)) } };
  process.stdout.write(
    json ? evaluationJson(evaluation) : summary(evaluation, { diagnostics, columns: process.stdout.columns }),
  );
  if (save !== undefined) await writeOutput(save, analysisJson(analysis, save));
  if (csv !== undefined) await writeOutput(csv, evaluationCsv(evaluation));
  if (report !== undefined) {
    const { reportPage } = await import('../../report/page/page.js');
    await writeOutput(report, await reportPage(evaluation));
  }
  if (evaluation.verification?.passed === false) throw new Error('GLPK disagrees with these bounds. Do not use them.');
}
