/** Appendix Table 1 of Bruns-Smith (2021), at Γ = 2, 4 and 10. It is printed beside our results and feeds none. */
const TABLE_1: Readonly<Record<string, { nominal: number; nkyb: number[]; ours: number[] }>> = {
  toy: { nominal: 0.5207, nkyb: [0.3876, 0.2507, 0.0137], ours: [0.359, 0.1947, -0.0232] },
  'ope-graph': { nominal: 0.7008, nkyb: [0.4588, 0.2756, 0.0761], ours: [0.6001, 0.431, 0.0875] },
  'ope-mc': { nominal: -15.6941, nkyb: [-72.6004, -107.1074, -122.7673], ours: [-15.745, -15.9043, -16.2092] },
  'ope-gridworld': { nominal: -0.3588, nkyb: [-0.5207, -0.7072, -1.4157], ours: [-0.3922, -0.4277, -0.465] },
};

export const TABLE_1_GAMMAS = [2, 4, 10];

export function published(env: string, gamma: number): Record<string, number> {
  const { nominal, nkyb, ours } = TABLE_1[env];
  const column = TABLE_1_GAMMAS.indexOf(gamma);
  return { publishedNominal: nominal, publishedNkyb: nkyb[column], publishedOurs: ours[column] };
}
