// Judges an implementation from binary64 vectors alone: node judge.js ./ml_matrix.js FOLDER
const fs = require("node:fs"), path = require("node:path"), { isDeepStrictEqual } = require("node:util");
const [, , implementation, folder] = process.argv;

const applies = (vector, claims) =>
  Object.entries(vector.needs).every(([name, values]) => values.some((v) => isDeepStrictEqual(v, claims[name] ?? null)));

function fits(right, got, tolerance, place, alternatives) {
  if (place in alternatives) return alternatives[place]?.includes(got) ?? true;
  if (!Array.isArray(right)) return got === right || (typeof got === "number" && Math.abs(got - right) <= tolerance);
  const toleranceAt = (i) => (Array.isArray(tolerance) ? tolerance[i] ?? tolerance.at(-1) : tolerance);
  return got?.length === right.length && right.every((x, i) => fits(x, got[i], toleranceAt(i), `${place}/${i}`, alternatives));
}

function passes(run, { input, output, tolerance = {}, alternatives = {} }) {
  try {
    const got = run(input);
    return Object.keys(output).every((name) => fits(output[name], got[name], tolerance[name] ?? 0, name, alternatives));
  } catch {
    return false;
  }
}

for (const [op, { claims = {}, run }] of Object.entries(require(path.resolve(implementation)))) {
  const lines = fs.readFileSync(path.join(folder, `${op}.jsonl`), "utf8").trim().split("\n");
  const vectors = lines.map((line) => JSON.parse(line)).filter((vector) => applies(vector, claims));
  const failed = vectors.filter((vector) => !passes(run, vector)).map((vector) => vector.id);
  console.log(`${op}: ${vectors.length - failed.length} of ${vectors.length} pass`, ...failed);
  if (failed.length || !vectors.length) process.exitCode = 1;
}
