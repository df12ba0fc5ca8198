// Prints a made-up log of one decision with a follow-up time. Doctors give the new drug more often to younger patients
// and at later stages, which are recorded, and to the fitter, which is not. Some patients move away before any relapse.
import seedrandom from 'seedrandom';

const random = seedrandom('relapse');
const happens = (logOdds) => random() < 1 / (1 + Math.exp(-logOdds));
const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
const wait = (rate) => -Math.log(1 - random()) / rate;
const STAGES = ['I', 'II', 'III'];

console.log('patient,age,sex,stage,marker,drug,months,relapsed');
for (let patient = 1; patient <= 3000; patient++) {
  const age = Math.round(60 + 10 * normal());
  const stage = happens(-0.4) ? 0 : happens(0.4) ? 1 : 2;
  const marker = Math.exp(1 + 0.2 * stage + 0.4 * normal());
  const fit = Number(happens(0));
  const isNew = happens(-0.8 + 0.4 * stage - 0.03 * (age - 60) + 0.3 * fit);
  const risk = 0.35 * stage + 0.015 * (age - 60) + 0.08 * (marker - 3) - 0.3 * fit - 0.55 * Number(isNew);
  const [relapse, lost] = [wait(0.018 * Math.exp(risk)), Math.min(60, wait(0.008))];
  const known = [age, happens(0) ? 'f' : 'm', STAGES[stage], marker.toFixed(1)];
  const months = Math.min(relapse, lost).toFixed(1);
  console.log([patient, ...known, isNew ? 'new' : 'standard', months, Number(relapse < lost)].join());
}
