// Three ops on the package ml-matrix, for judge.js.
const { CholeskyDecomposition, Matrix } = require("ml-matrix");

function harmonic({ W, labeled, Y }) {
  const scores = W.map((_, vertex) => Y[labeled.indexOf(vertex)]);
  const unlabeled = [...W.keys()].filter((vertex) => !labeled.includes(vertex));
  if (unlabeled.length) {
    const weights = new Matrix(W);
    const block = Matrix.diag(weights.sum("row")).sub(weights).selection(unlabeled, unlabeled);
    const solved = new CholeskyDecomposition(block).solve(weights.selection(unlabeled, labeled).mmul(Y));
    unlabeled.forEach((vertex, row) => (scores[vertex] = solved.getRow(row)));
  }
  return { scores };
}

function propagate({ W, labels, classes, steps }) {
  const walk = new Matrix(W).divColumnVector(new Matrix(W).sum("row"));
  const given = labels.map((label) => Array.from({ length: classes }, (_, c) => Number(c === label)));
  let scores = given;
  for (let step = 0; step < steps; step++) {
    scores = walk.mmul(scores).to2DArray().map((row, vertex) => (labels[vertex] < 0 ? row : given[vertex]));
  }
  return { scores };
}

module.exports = {
  cholesky: { run: ({ M }) => ({ R: new CholeskyDecomposition(M).lowerTriangularMatrix.to2DArray() }) },
  harmonic: { run: harmonic },
  propagate: { claims: { start: "zero", rescale: "never", steps: "finite", isolated: false }, run: propagate },
};
