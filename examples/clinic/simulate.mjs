// Prints the tutorial's made-up ward log. Doctors treat more when a patient has a fever, which is recorded, or looks
// unwell, which is not. Both come and go from day to day, and both make the day go worse.
import seedrandom from 'seedrandom';

const random = seedrandom('clinic');
const happens = (logOdds) => random() < 1 / (1 + Math.exp(-logOdds));
const SEVERITIES = ['mild', 'moderate', 'severe'];
const DAYS = 14;

console.log('patient,site,day,severity,fever,treatment,status');
for (let patient = 1; patient <= 6000; patient++) {
  let severity = happens(0) ? 1 : happens(1) ? 0 : 2;
  for (let day = 1; day <= DAYS && severity in SEVERITIES; day++) {
    const [fever, unwell] = [happens(-0.5), happens(0)].map(Number);
    const treated = Number(happens(-1.8 + severity + 0.5 * fever + 0.5 * unwell));
    const today = SEVERITIES[severity];
    // Treatment helps all but the mild cases, whom it harms a little.
    const outlook = 0.5 - 0.4 * severity - 0.4 * fever - 0.4 * unwell + treated * (severity > 0 ? 1 : -0.3);
    if (happens(1)) severity += happens(outlook) ? -1 : 1;
    const status = severity < 0 ? 'recovered' : severity > 2 ? 'died' : 'ongoing';
    console.log(
      [patient, `S${patient % 40}`, day, today, fever ? 'yes' : 'no', treated ? 'treat' : 'wait', status].join(),
    );
  }
}
