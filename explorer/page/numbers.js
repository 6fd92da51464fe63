// Reads numbers off a state or a frame, and puts them into words.

/** Times past this one are called early: the chains run from large t to small. */
const EARLY = 3;

/** @param {State} state */
function taskOf(state) {
  return /** @type {Task} */ (CATALOG.tasks.find((task) => task.id === state.task));
}

/** @param {State} state */
function scoreOf(state) {
  return /** @type {Score} */ (taskOf(state).scores.find((score) => score.id === state.score));
}

/**
 * Returns a solver's chain, or the first if that solver is not running.
 * @param {Frame} frame
 * @param {string} solver
 */
function chainOf(frame, solver) {
  return frame.chains.find((chain) => chain.solver === solver) ?? frame.chains[0];
}

/**
 * Returns a solver's final variance as a multiple of the true one: infinite if it diverged, and 0 if it collapsed.
 * @param {Frame} frame
 * @param {string} solver
 */
function finalRatio(frame, solver) {
  const chain = chainOf(frame, solver);
  if (chain.failure) return chain.failure === "diverged" ? Infinity : 0;
  return chain.variance[0] / frame.trueVariance[0];
}

/**
 * Returns the sum of the parts of the steps that start past a time, as a share of the true variance.
 * @param {Frame} frame
 * @param {string} solver
 * @param {number} time
 */
function gapPast(frame, solver, time) {
  const parts = chainOf(frame, solver).parts.filter((_, k) => frame.grid[k] > time);
  return parts.reduce((sum, part) => sum + part, 0) / frame.trueVariance[0];
}

/** @param {number} ratio */
function timesText(ratio) {
  if (ratio === Infinity) return "diverged";
  if (ratio === 0) return "collapsed";
  return `${ratio.toFixed(ratio < 0.1 ? 3 : ratio < 10 ? 2 : ratio < 100 ? 1 : 0)}×`;
}

/**
 * Writes a number with a proper minus sign.
 * @param {number} value
 * @param {number} [decimals]
 */
function numberText(value, decimals) {
  return (decimals === undefined ? String(value) : value.toFixed(decimals)).replace("-", "−");
}

/** @param {number} share */
function percentText(share) {
  const percent = Math.abs(100 * share);
  return `${percent.toFixed(percent < 9.95 || (percent > 99 && percent < 100) ? 1 : 0)}%`;
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/**
 * Finds a time on the grid: it lies a share of the way, in √t, from entry k − 1 to entry k.
 * @param {Float64Array} grid
 * @param {number} t
 */
function locate(grid, t) {
  let k = 1;
  while (k < grid.length - 1 && grid[k] < t) k++;
  const low = Math.sqrt(grid[k - 1]);
  return { k, share: clamp((Math.sqrt(t) - low) / (Math.sqrt(grid[k]) - low), 0, 1) };
}

/**
 * Says which chains have failed, and how.
 * @param {Frame} frame
 */
function failureText(frame) {
  const meanings = {
    diverged: "samples fly so far out that the variance cannot be shown",
    collapsed: "the samples are squeezed to under a thousandth of the true variance",
  };
  const sentences = Object.entries(meanings).map(([failure, meaning]) => {
    const solvers = frame.chains.filter((chain) => chain.failure === failure).map((chain) => chain.solver);
    return solvers.length > 0 ? `${new Intl.ListFormat("en").format(solvers)} ${failure}: ${meaning}.` : "";
  });
  return sentences.join(" ").trim();
}
