/** A = LLᵀ for a symmetric positive definite A. Matrices are flat, by rows. */
export class Cholesky {
  private readonly lower: Float64Array;

  /** Reads only the lower triangle, and overwrites it. */
  constructor(
    matrix: Float64Array,
    readonly size: number,
  ) {
    for (let i = 0; i < size; i++) {
      for (let j = 0; j <= i; j++) {
        let sum = matrix[i * size + j];
        for (let k = 0; k < j; k++) sum -= matrix[i * size + k] * matrix[j * size + k];
        matrix[i * size + j] = j < i ? sum / matrix[j * size + j] : Math.sqrt(sum);
      }
    }
    this.lower = matrix;
  }

  /** Replaces x by L⁻¹x. */
  solveLower(x: Float64Array): Float64Array {
    const { lower, size } = this;
    for (let i = 0; i < size; i++) {
      let sum = x[i];
      for (let j = 0; j < i; j++) sum -= lower[i * size + j] * x[j];
      x[i] = sum / lower[i * size + i];
    }
    return x;
  }

  /** Replaces x by L⁻ᵀx. */
  solveUpper(x: Float64Array): Float64Array {
    const { lower, size } = this;
    for (let i = size - 1; i >= 0; i--) {
      const own = (x[i] /= lower[i * size + i]);
      for (let j = 0; j < i; j++) x[j] -= lower[i * size + j] * own;
    }
    return x;
  }

  /** Replaces x by A⁻¹x. */
  solve(x: Float64Array): Float64Array {
    return this.solveUpper(this.solveLower(x));
  }

  inverse(): Float64Array {
    const { size } = this;
    const inverse = new Float64Array(size * size);
    for (let i = 0; i < size; i++) this.solve(inverse.subarray(i * size, (i + 1) * size).fill(1, i, i + 1));
    return inverse;
  }
}
