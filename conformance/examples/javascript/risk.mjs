// The op risk. The fields star and observed constrain the input, but play no part in the answer.

import { sum } from "./fraction.mjs";
import { dot } from "./linear.mjs";

export function risk({ mass, h0, h1, predictors, probabilities }) {
  const risks = [h0, h1].map((truth) => {
    const errors = predictors.map((predictor) => sum(mass.filter((_, x) => predictor[x] !== truth[x])));
    return dot(probabilities, errors);
  });
  return { risks };
}
