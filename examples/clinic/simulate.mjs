// Prints the tutorial's made-up ward log. Doctors treat more when a patient is younger or has a fever or high lactate,
// which are recorded, and when they look frail, which is not. Frailty lasts the whole stay, and makes every day go worse.
import seedrandom from 'seedrandom';

const random = seedrandom('clinic');
const happens = (logOdds) => random() < 1 / (1 + Math.exp(-logOdds));
const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
const SEVERITIES = ['mild', 'moderate', 'severe'];
const DAYS = 5;

console.log('patient,site,day,age,severity,fever,lactate,treatment,status');
for (let patient = 1; patient <= 4000; patient++) {
  const age = Math.round(65 + 12 * normal());
  const frail = Number(happens(-0.5));
  let severity = happens(0) ? 1 : happens(1) ? 0 : 2;
  let lactate = 2 + 0.6 * normal();
  for (let day = 1; day <= DAYS && severity in SEVERITIES; day++) {
    lactate = Math.max(0.3, 0.6 * lactate + 0.6 + 0.2 * severity + 0.4 * normal());
    const fever = Number(happens(-0.5));
    const older = (age - 65) / 12;
    const treated = Number(happens(-1.6 + severity + 0.4 * fever + 0.3 * (lactate - 2) - 0.1 * older + 0.4 * frail));
    const today = SEVERITIES[severity];
    // Treatment helps all but the mild cases, whom it harms a little.
    const burden = 0.4 * severity + 0.4 * fever + 0.4 * (lactate - 2) + 0.3 * older + 0.5 * frail;
    if (happens(1.5)) severity += happens(0.6 - burden + treated * (severity > 0 ? 1.5 : -0.3)) ? -1 : 1;
    const status = severity < 0 ? 'recovered' : severity > 2 ? 'died' : 'ongoing';
    const measured = [age, today, fever ? 'yes' : 'no', lactate.toFixed(1)];
    console.log([patient, `S${patient % 40}`, day, ...measured, treated ? 'treat' : 'wait', status].join());
  }
}
