import { counted } from '../../input/wording.js';
import type { Verification } from '../../methods/diagnosis.js';

export function verificationText({ backups, largestDifference, largestViolation, passed }: Verification): string {
  if (backups === 0)
    return 'Nothing was verified: the policy picks no action that has data and is small enough for GLPK.';
  return (
    `GLPK solved ${counted(backups, 'backup')} again, and ${passed ? 'agrees' : 'disagrees'}. The largest difference is ` +
    `${largestDifference.toExponential(1)}, and the largest fault in a witness is ${largestViolation.toExponential(1)}.`
  );
}
