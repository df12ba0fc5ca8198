import { Cholesky } from './cholesky.js';
import { type CodedColumn, countsOf, standardScores } from './columns.js';

/** A column with more levels than this has an indicator only for those of `COMMON_ROWS` rows, up to `MOST_LEVELS`. */
export const FEW_LEVELS = 8;
const COMMON_ROWS = 50;
const MOST_LEVELS = 100;

/** One column's part of a basis. At each code it has one term that is not 0, or none. */
interface Block {
  readonly codes: Uint16Array;
  readonly term: Int32Array;
  readonly value: Float64Array;
  /** Its term, if it has only one. */
  readonly only?: number;
}

/** So many rows of every term stay in the processor's cache. */
const TILE_ROWS = 512;

/** B: a constant, a standardised line for each number, and an indicator for each level, flag and blank. */
export class LinearBasis {
  readonly size: number;
  private readonly blocks: Block[] = [];

  /** The terms are chosen and scaled for these rows. */
  constructor(columns: readonly CodedColumn[], rows: Int32Array) {
    let size = 1;
    for (const column of columns) {
      const counts = new Float64Array(countsOf(column, rows));
      const [commonest, ...others] = [...counts.keys()]
        .filter((code) => counts[code] > 0)
        .sort((a, b) => counts[b] - counts[a]);
      if (others.length === 0) continue;
      const first = size;
      const isLine = column.centres !== undefined && others.length > 1;
      const term = new Int32Array(column.size).fill(isLine ? size++ : 0);
      const value = isLine ? standardScores(column, counts) : new Float64Array(column.size);
      const common = [commonest, ...others].filter((code) => counts[code] >= COMMON_ROWS).slice(0, MOST_LEVELS);
      const indicated = isLine ? (counts[0] > 0 ? [0] : []) : others.length < FEW_LEVELS ? others : common;
      for (const code of indicated) [term[code], value[code]] = [size++, 1];
      this.blocks.push({ codes: column.codes, term, value, only: size === first + 1 ? first : undefined });
    }
    this.size = size;
  }

  /** B·coefficients, at these rows. */
  times(coefficients: Float64Array, rows: Int32Array): Float64Array {
    const product = new Float64Array(rows.length).fill(coefficients[0]);
    for (const { codes, term, value } of this.blocks) {
      const byCode = value.map((own, code) => own * coefficients[term[code]]);
      for (let i = 0; i < rows.length; i++) product[i] += byCode[codes[rows[i]]];
    }
    return product;
  }

  /** Bᵀ·weights, over these rows. */
  totals(weights: Float64Array, rows: Int32Array): Float64Array {
    const totals = new Float64Array(this.size);
    for (let i = 0; i < rows.length; i++) totals[0] += weights[i];
    for (const { codes, term, value } of this.blocks) {
      const byCode = new Float64Array(term.length);
      for (let i = 0; i < rows.length; i++) byCode[codes[rows[i]]] += weights[i];
      for (let code = 0; code < term.length; code++) totals[term[code]] += value[code] * byCode[code];
    }
    return totals;
  }

  /** The lower triangle of BᵀWB over these rows, flat and by rows. */
  gram(weight: Float64Array, rows: Int32Array): Float64Array {
    const { size, blocks } = this;
    const gram = new Float64Array(size * size);
    const tiles = blocks.map((block) => new Tile(block));
    for (let from = 0; from < rows.length; from += TILE_ROWS) {
      const [own, weights] = [rows.subarray(from, from + TILE_ROWS), weight.subarray(from, from + TILE_ROWS)];
      for (let j = 0; j < tiles.length; j++) {
        tiles[j].load(own, weights);
        for (let k = 0; k <= j; k++) tiles[j].addProducts(tiles[k], own.length, gram, size);
      }
    }
    this.totals(weight, rows).forEach((total, term) => (gram[term * size] = total));
    return gram;
  }

  /** Writes a row's terms that are not 0, in ascending order, and returns how many there are. */
  sparseRow(row: number, terms: Int32Array, values: Float64Array): number {
    const { blocks } = this;
    let count = 1;
    terms[0] = 0;
    values[0] = 1;
    for (let index = 0; index < blocks.length; index++) {
      const { codes, term, value } = blocks[index];
      if (value[codes[row]] === 0) continue;
      terms[count] = term[codes[row]];
      values[count++] = value[codes[row]];
    }
    return count;
  }
}

/** A block at a few rows. */
class Tile {
  private readonly term = new Int32Array(TILE_ROWS);
  private readonly value = new Float64Array(TILE_ROWS);
  private readonly weighted = new Float64Array(TILE_ROWS);

  constructor(private readonly block: Block) {}

  load(rows: Int32Array, weights: Float64Array): void {
    const { codes, term, value } = this.block;
    for (let i = 0; i < rows.length; i++) {
      const code = codes[rows[i]];
      this.term[i] = term[code];
      this.value[i] = value[code];
      this.weighted[i] = weights[i] * value[code];
    }
  }

  addProducts({ block, term, value }: Tile, count: number, gram: Float64Array, size: number): void {
    const { weighted, term: own } = this;
    if (this.block.only && block.only) {
      gram[this.block.only * size + block.only] += sumOfProducts(weighted, value, count);
    } else for (let i = 0; i < count; i++) gram[own[i] * size + term[i]] += weighted[i] * value[i];
  }
}

/** In two halves, so that no addition waits for the one before. */
function sumOfProducts(left: Float64Array, right: Float64Array, count: number): number {
  let even = count % 2 ? left[count - 1] * right[count - 1] : 0;
  let odd = 0;
  for (let i = 1; i < count; i += 2) {
    even += left[i - 1] * right[i - 1];
    odd += left[i] * right[i];
  }
  return even + odd;
}

/** M = (PᵀWP + Λ)⁻¹, where P is some rows of a basis and Λ is 1 for each term but the constant. */
export class Ridge {
  private readonly cholesky: Cholesky;

  constructor(
    readonly basis: LinearBasis,
    readonly rows: Int32Array,
    readonly weight: Float64Array,
  ) {
    const { size } = basis;
    const gram = basis.gram(weight, rows);
    for (let term = 1; term < size; term++) gram[term * size + term]++;
    this.cholesky = new Cholesky(gram, size);
  }

  /** M·totals. */
  solve(totals: Float64Array): Float64Array {
    return this.cholesky.solve(totals.slice());
  }

  /** The coefficients M·PᵀW·target. */
  fit(target: Float64Array): Float64Array {
    const weighted = target.map((value, i) => this.weight[i] * value);
    return this.solve(this.basis.totals(weighted, this.rows));
  }

  /** The diagonal of P·M·PᵀW: how much of its own target each row's fitted value holds. */
  leverages(): Float64Array {
    const { basis, rows } = this;
    const { size } = basis;
    const [inverse, terms, values] = [this.cholesky.inverse(), new Int32Array(size), new Float64Array(size)];
    return this.weight.map((weight, i) => {
      let sum = 0;
      for (let j = 0, count = basis.sparseRow(rows[i], terms, values); j < count; j++) {
        const start = terms[j] * size;
        let part = 0;
        for (let k = 0; k < j; k++) part += inverse[start + terms[k]] * values[k];
        sum += values[j] * (2 * part + inverse[start + terms[j]] * values[j]);
      }
      return weight * sum;
    });
  }
}
