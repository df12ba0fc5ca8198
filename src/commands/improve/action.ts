import { improveOn } from '../../analysis/improve.js';
import type { ImproveOptions } from '../../analysis/options.js';
import { PIPED } from '../../analysis/provenance.js';
import { improvementSummary } from '../../report/terminal/improvement.js';
import { improvementJson } from '../../report/export.js';
import { terminalListeners } from '../evaluate/listeners.js';
import { NODE } from '../node-platform.js';
import { checkAgainstPiped, checkOutputs, writeOutput } from '../output-files.js';

export interface ImproveFlags extends ImproveOptions {
  readonly json?: boolean;
  readonly report?: string;
  readonly workers?: number;
}

export async function runImprove(log: string | undefined, flags: ImproveFlags): Promise<void> {
  const { json, report, workers, ...given } = flags;
  checkOutputs({ report }, [log, given.table, given.initial]);
  const brief = !json && report === undefined;
  const improvement = await improveOn(NODE)(
    { ...given, log },
    { ...terminalListeners(), workers, brief, summaryOnly: brief, surface: report !== undefined },
  );
  const piped = improvement.evaluation.data.files.find(({ name }) => name === PIPED);
  if (piped) await checkAgainstPiped({ report }, piped.sha256);

  process.stdout.write(json ? improvementJson(improvement) : improvement.policy);
  if (!json) process.stderr.write(improvementSummary(improvement, process.stderr.columns));
  if (report !== undefined) {
    const { improvementPage } = await import('../../report/page/rule.js');
    await writeOutput(report, await improvementPage(improvement));
  }
}
