// Matrices as arrays of rows, and the ops cholesky and substitute.

import { ZERO, sum } from "./fraction.mjs";

export const range = (n) => Array.from({ length: n }, (_, i) => i);
export const transpose = (A) => A[0].map((_, j) => A.map((row) => row[j]));
export const dot = (x, y) => sum(x.map((entry, i) => entry.mul(y[i])));

export function multiply(A, B) {
  const columns = transpose(B);
  return A.map((row) => columns.map((column) => dot(row, column)));
}

/** Gaussian elimination. It swaps no rows, as every matrix here has positive leading minors. */
function eliminate(A) {
  const rows = [...A];
  for (let j = 0; j < rows.length; j++) {
    for (let i = j + 1; i < rows.length; i++) {
      if (rows[i][j].isZero()) continue;
      const factor = rows[i][j].div(rows[j][j]);
      rows[i] = rows[i].map((entry, k) => entry.sub(factor.mul(rows[j][k])));
    }
  }
  return rows;
}

function forward(lower, b) {
  const x = [];
  for (const [i, row] of lower.entries()) x.push(b[i].sub(dot(x, row)).div(row[i]));
  return x;
}

/** Reversing the order of the rows and of the columns makes an upper triangle a lower one. */
function backward(upper, b) {
  const lower = upper.map((row) => row.toReversed()).reverse();
  return forward(lower, b.toReversed()).reverse();
}

/** Returns the X for which A X = B. */
export function solveLinear(A, B) {
  const n = A.length;
  if (n === 0) return [];
  const rows = eliminate(A.map((row, i) => [...row, ...B[i]]));
  const upper = rows.map((row) => row.slice(0, n));
  const rightSides = transpose(rows.map((row) => row.slice(n)));
  return transpose(rightSides.map((b) => backward(upper, b)));
}

/** Elimination leaves D Lᵀ, where M = L D Lᵀ. So R = L √D, and no root is ever evaluated. */
export function cholesky({ M }) {
  const columns = eliminate(M).map((row, j) =>
    row.map((entry) => (entry.isZero() ? ZERO : `${entry.div(row[j])}*sqrt(${row[j]})`)),
  );
  return { R: transpose(columns) };
}

export function substitute({ R, b }) {
  const v = forward(R, b);
  return { v, z: backward(transpose(R), v) };
}
