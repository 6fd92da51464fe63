// The guided steps. An answer draws its lesson only if the frame's numbers bear it out.

/**
 * @param {Frame} frame
 * @param {string} solver
 */
function endsAt(frame, solver) {
  const ratio = finalRatio(frame, solver);
  return ratio === Infinity ? `${solver} diverges` : `${solver} ends at ${timesText(ratio)}`;
}

/**
 * Returns how far a solver ends from the true variance, as the size of a logarithm.
 * @param {Frame} frame
 * @param {string} solver
 */
function miss(frame, solver) {
  return Math.abs(Math.log(finalRatio(frame, solver)));
}

/**
 * Returns the variance at which PF-ODE would end on the true score, as a multiple of the true one.
 * @param {Frame} frame
 */
function oracleRatio(frame) {
  return chainOf(frame, "PF-ODE").oracleVariance[0] / frame.trueVariance[0];
}

/**
 * Explains a variance that the picture of the law does not show.
 * @param {Frame} frame
 */
function strays(frame) {
  const share = chainOf(frame, "PF-ODE").outsideVariance;
  return share > 0.2 ? ` Rare samples that fly off the picture make ${percentText(share)} of the ODE’s variance.` : "";
}

/** @param {Scene} scene */
function plantedAnswer({ frame }) {
  if (frame.chains.some(({ failure }) => failure)) return "That much error makes a chain diverge. Undo some of it.";
  const ode = gapPast(frame, "PF-ODE", 0);
  const sde = gapPast(frame, "EM", 0);
  if (Math.max(ode, sde) < 0.02) return "Few samples pass through that paint, so little changes. Paint between the dashed lines.";
  /** @param {number} gap */
  const effect = (gap) => `${gap < 0 ? "removes" : "adds"} ${percentText(gap)}`;
  const numbers = `Your error ${effect(ode)} of the true variance under PF-ODE, and ${effect(sde)} under EM.`;
  if (ode > 4 * Math.abs(sde)) {
    return `${numbers} The ODE keeps what the SDE forgets: each later step of EM trades some of the old sample for fresh noise.`;
  }
  if (sde > ode) return `${numbers} So late, EM has no time to forget, and its step weighs the score twice as much as the ODE’s does.`;
  return `${numbers} EM has forgotten only some of it. Try paint that lies only at the far left, or only at the far right.`;
}

/** @type {Step[]} */
const STEPS = [
  {
    title: "One network",
    question: "Can one network give three different variances?",
    instruction: "A network has learned the score of y given x. Three solvers follow it from noise to data. Drag x, and watch the numbers.",
    control: "x",
    start: { brush: "time" },
    example: { x: 0.7 },
    answer({ frame }) {
      const [em, expInt, ode] = frame.chains.map(({ solver }) => timesText(finalRatio(frame, solver)));
      const numbers = `Yes: ${em}, ${expInt} and ${ode} the true one.`;
      if (miss(frame, "PF-ODE") > 2 * Math.max(miss(frame, "EM"), miss(frame, "ExpInt"))) {
        return `${numbers} EM and ExpInt solve an SDE, which adds noise at each step. PF-ODE adds none, and misses the most.${strays(frame)}`;
      }
      return `${numbers} At this x the ODE does not stand out. Try another.`;
    },
  },
  {
    title: "More steps",
    question: "Will more steps repair the ODE?",
    instruction: "Smaller steps make a solver more exact. Raise the number of steps K.",
    control: "K",
    start: { brush: "time" },
    example: { K: 256 },
    answer({ state, frame }) {
      const numbers = `With ${state.K} steps ${endsAt(frame, "PF-ODE")}`;
      if (!(Math.abs(oracleRatio(frame) - 1) < 0.1)) return `${numbers}. So few steps add an error of their own. Go the other way.`;
      const onTruth = `On the true score it would end at ${timesText(oracleRatio(frame))}.`;
      return `No. ${numbers}. ${onTruth} The error is in the network, and more steps only follow it more exactly.`;
    },
  },
  {
    title: "Longer horizon",
    question: "Is it safer to start from a later time?",
    instruction: "The chains start from pure noise at time T, and a larger T makes that start more exact. Raise T.",
    control: "T",
    start: { brush: "time" },
    example: { T: 13 },
    answer({ state, frame }) {
      const numbers = `From T = ${state.T}, ${endsAt(frame, "PF-ODE")} and ${endsAt(frame, "EM")}.`;
      if (state.T >= scoreOf(state).trainedTo) {
        const cause = "The network is wrong at large t, and a longer horizon gives that error more time to act.";
        return `No. ${numbers} ${cause}${strays(frame)}`;
      }
      if (Math.abs(oracleRatio(frame) - 1) > 0.05) {
        return `${numbers} So short a horizon has its own fault: pure noise is the wrong start there.`;
      }
      return `${numbers} A shorter horizon skips some of the network’s error at large t. Now try a longer one.`;
    },
  },
  {
    title: "Early error",
    question: "Which solver forgets an early error?",
    instruction:
      "The score is now the true one, so only the steps’ own error is left. " +
      "Paint an error on the left of the plane, near the start. Your paint pushes samples outwards.",
    control: "paint",
    start: { score: "true" },
    example: { paint: [{ mend: false, points: [[2.6, -3.5], [2.6, 3.5]] }] },
    answer: plantedAnswer,
  },
  {
    title: "Late error",
    question: "And if the error comes late?",
    instruction: "Paint the same error on the right of the plane, just before the chains end.",
    control: "paint",
    start: { score: "true" },
    example: { paint: [{ mend: false, points: [[0.35, -3.5], [0.35, 3.5]] }] },
    answer: plantedAnswer,
  },
  {
    title: "Mend it",
    question: "Where does the network go wrong?",
    instruction:
      "The network is back, and your brush now lays down the true score. The red patch shows where PF-ODE’s gap is made. Paint over it.",
    control: "paint",
    start: { brush: "mend" },
    mapScale: 4,
    example: { paint: [{ mend: true, points: [[3.16, 4.3], [1.9, 4.3], [1.9, 2.7], [3.16, 2.7]] }] },
    answer({ frame }) {
      const numbers = `Now ${endsAt(frame, "PF-ODE")} the true variance.`;
      if (finalRatio(frame, "PF-ODE") > 1.5) return `${numbers} Go on painting over the red, from the left edge to where it fades.`;
      const cause = "It was made at large t, where this network was seldom trained, and the ODE carried it to the end.";
      return `${numbers} Most of the gap is gone. ${cause}`;
    },
  },
];
