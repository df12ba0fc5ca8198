// Prints a made-up log of one decision. Agents offer a discount to customers who seem likely to leave, by what is
// recorded and by how unhappy they sound, which is not. The discount keeps newer customers, and does little for others.
import seedrandom from 'seedrandom';

const random = seedrandom('offers');
const happens = (logOdds) => random() < 1 / (1 + Math.exp(-logOdds));
const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

console.log('customer,months,plan,monthly_spend,complaints,offer,renewed');
for (let customer = 1; customer <= 5000; customer++) {
  const months = Math.min(96, Math.ceil(Math.exp(3 + 0.7 * normal())));
  const plan = happens(0) ? 'basic' : happens(0.7) ? 'plus' : 'premium';
  const spend = { basic: 25, plus: 40, premium: 60 }[plan] * Math.exp(0.25 * normal());
  const complaints = Number(happens(-1)) + Number(happens(-1.5)) + Number(happens(-2));
  const unhappy = Number(happens(-0.5));
  const offered = happens(-0.9 + 0.5 * complaints + 0.015 * (spend - 35) - 0.01 * (months - 24) + 0.4 * unhappy);
  const effect = offered ? (months < 24 ? 1.2 : 0.1) : 0;
  const renewed = happens(0.3 + 0.02 * (months - 24) - 0.45 * complaints - 0.6 * unhappy + effect);
  const known = [months, plan, happens(-3.5) ? '' : spend.toFixed(2), complaints];
  console.log([customer, ...known, offered ? 'discount' : 'none', Number(renewed)].join());
}
