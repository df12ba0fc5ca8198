/** The mean discounted return of the logged episodes, as a line to compare the bounds with. */
export default function loggedReturn({ episodes, counts, objective }) {
  const { episodeStart, step, reward } = episodes;
  let total = 0;
  let drawn = 0;
  for (let episode = 0; episode + 1 < episodeStart.length; episode++) {
    const count = counts ? counts[episode] : 1;
    for (let row = episodeStart[episode]; row < episodeStart[episode + 1]; row++) {
      total += count * objective.discount ** step[row] * reward[row];
    }
    drawn += count;
  }
  return { lower: total / drawn, upper: total / drawn };
}
