// The pictures. Each is drawn from a scene alone, so that the page and its PNG cannot differ.

/** The height of the strip of bars under the map. */
const BARS = 26;
const TRUTH = { colour: "ink", width: 1.1, dash: [5, 3] };

/**
 * EM and ExpInt nearly coincide, so EM is wide and ExpInt narrow, as in the course's figures.
 * @param {Chain} chain
 */
function lookOf(chain) {
  return { colour: chain.solver, width: { EM: 3.2, ExpInt: 1.4 }[chain.solver] ?? 2.2 };
}

/**
 * Returns a picture's column at any time, between those of the grid.
 * @param {Float32Array} picture
 * @param {Float64Array} grid
 * @param {number} t
 * @returns {(bin: number) => number}
 */
function columnAt(picture, grid, t) {
  const { k, share } = locate(grid, t);
  const later = (k - 1) * CATALOG.bins;
  const earlier = k * CATALOG.bins;
  return (bin) => Math.max(0, (1 - share) * picture[later + bin] + share * picture[earlier + bin]);
}

/**
 * @param {Pen} pen
 * @param {Axes} axes
 */
function drawPlaneAxes(pen, axes) {
  axes.draw(pen, [-4, -2, 0, 2, 4].map((y) => [axes.y(y), y === 0 ? "y = 0" : numberText(y)]));
}

/**
 * Draws the true law's mean ± 2 standard deviations.
 * @param {Pen} pen
 * @param {Axes} axes
 * @param {Frame} frame
 */
function drawTrueBand(pen, axes, { grid, trueMean, trueVariance }, opacity = 1) {
  for (const z of [-2, 2]) {
    const points = Array.from(grid, (t, k) => [axes.x(t), axes.y(trueMean[k] + z * Math.sqrt(trueVariance[k]))]);
    line(pen, points, { ...TRUTH, opacity });
  }
}

/**
 * Fades what the scrubber has not reached.
 * @param {Pen} pen
 * @param {Axes} axes
 * @param {number} t
 */
function drawScrubber(pen, axes, t, fade = 0.8) {
  if (t === 0) return;
  const x = axes.x(t);
  const future = [[x, axes.top], [axes.right, axes.top], [axes.right, axes.bottom], [x, axes.bottom]];
  line(pen, future, { colour: "panel", fill: fade, opacity: 0 });
  line(pen, [[x, axes.top], [x, axes.bottom]], { colour: "quiet" });
}

/**
 * Tints the strokes. Mending wipes out what was planted before it, as it does in the score.
 * @param {Pen} pen
 * @param {Axes} axes
 * @param {Stroke[]} paint
 * @param {number} opacity
 */
function drawPaint(pen, axes, paint, opacity) {
  if (paint.length === 0) return;
  const [radiusT, radiusY] = CATALOG.brush;
  const layer = sheet(axes.width, axes.height);
  // In these coordinates the brush is a circle of radius 1.
  layer.translate(axes.width, axes.height / 2);
  layer.scale((-radiusT * axes.width) / Math.sqrt(axes.horizon), (-radiusY * axes.height) / (2 * CATALOG.reach));
  Object.assign(layer, { lineWidth: 2, lineCap: "round", lineJoin: "round" });
  for (const { mend, points } of paint) {
    layer.beginPath();
    layer.moveTo(points[0][0] / radiusT + 1e-3, points[0][1] / radiusY); // A line of no length would draw no dab.
    for (const [rootT, y] of points) layer.lineTo(rootT / radiusT, y / radiusY);
    layer.strokeStyle = colour(mend ? "mend" : "plant");
    layer.stroke();
  }
  pen.save();
  pen.globalAlpha = opacity;
  pen.drawImage(layer.canvas, axes.left, axes.top);
  pen.restore();
}

/**
 * Returns a chain's trajectories, each with one y for each time of the grid.
 * @param {Chain} chain
 * @param {Float64Array} grid
 */
function pathsOf(chain, grid) {
  return Array.from({ length: chain.paths.length / grid.length }, (_, m) => chain.paths.subarray(m * grid.length, (m + 1) * grid.length));
}

/**
 * @param {Frame} frame
 * @param {Chain} chain
 */
function densityImage({ grid }, chain) {
  return imageOf(grid[grid.length - 1], [chain.solver, chain.solver], (t) => {
    const density = columnAt(chain.density, grid, t);
    return (bin) => {
      const value = density(bin);
      return 0.62 * Math.sqrt(value / (value + 0.6)); // The root brings out the tails.
    };
  });
}

/** @type {Picture} The shown solver's density and paths, over a few paths of the others. */
function drawPlane(pen, width, height, { state, frame }) {
  const { grid } = frame;
  const axes = new Axes(width, height, state.T);
  const shown = chainOf(frame, state.show);
  drawPlaneAxes(pen, axes);
  axes.inside(pen, () => {
    if (!shown.failure) shade(pen, axes, shown.density, () => densityImage(frame, shown));
    drawPaint(pen, axes, state.paint, 0.3);
    const others = frame.chains.filter((chain) => chain !== shown);
    const middle = Math.floor(shown.paths.length / grid.length / 2);
    const trails = [
      ...others.flatMap((chain, n) => {
        const two = pathsOf(chain, grid).filter((_, m) => Math.abs(m - middle) === 2 + n);
        return two.map((path) => ({ chain, path }));
      }),
      ...pathsOf(shown, grid).map((path) => ({ chain: shown, path })),
    ];
    for (const { chain, path } of trails) {
      const points = Array.from(path, (y, k) => [axes.x(grid[k]), axes.y(y)]);
      const rare = Math.abs(path[path.length - 1]) > 2.5; // Few samples start so far out.
      line(pen, points, { colour: chain.solver, width: rare ? 0.7 : 1.2, opacity: 0.9 });
    }
    drawTrueBand(pen, axes, frame);
    drawScrubber(pen, axes, state.t);
    const { k, share } = locate(grid, state.t);
    for (const { chain, path } of trails) {
      dot(pen, axes.x(Math.max(state.t, grid[0])), axes.y((1 - share) * path[k - 1] + share * path[k]), 2.6, chain.solver);
    }
  });
  label(pen, "noise →", axes.left + 6, axes.bottom - 9, "left");
  label(pen, "y is standardized", axes.right - 6, axes.top + 8, "right");
  label(pen, "→ data", axes.right - 6, axes.bottom - 9, "right");
}

/** @type {Picture} The laws at the scrubber's time, on the plane's own axis of y. */
function drawLaw(pen, width, height, { state, frame }) {
  const axes = new Axes(width, height, state.T);
  const chains = frame.chains.filter((chain) => !chain.failure);
  /** @param {Float32Array} picture */
  const densities = (picture) => {
    const column = columnAt(picture, frame.grid, state.t);
    return Array.from({ length: CATALOG.bins }, (_, bin) => column(bin));
  };
  const truth = densities(frame.trueDensity);
  const laws = chains.map((chain) => densities(chain.density));
  const highest = Math.max(...truth, ...laws.flat());
  /** @param {number[]} law */
  const outline = (law) => [
    [2, axes.bottom],
    ...law.map((density, bin) => [2 + ((width - 6) * density) / highest, axes.bottom - (axes.height * (bin + 0.5)) / CATALOG.bins]),
    [2, axes.top],
  ];
  chains.forEach((chain, n) => {
    line(pen, outline(laws[n]), { ...lookOf(chain), fill: chain.solver === state.show ? 0.2 : 0 });
  });
  line(pen, outline(truth), TRUTH);
  const { outside, failure } = chainOf(frame, state.show);
  if (state.t === 0 && !failure && outside >= 0.0005) {
    label(pen, `${percentText(outside)} past ±${CATALOG.reach}`, width - 1, axes.bottom + 12, "right");
  }
}

/** @type {Picture} Each chain's variance as a multiple of the true one, on a scale of logarithms. */
function drawVariance(pen, width, height, { state, frame }) {
  const axes = new Axes(width, height, state.T);
  const chains = frame.chains.filter((chain) => !chain.failure);
  /** @param {Float64Array} variance */
  const ratios = (variance) => Array.from(variance, (v, k) => v / frame.trueVariance[k]);
  const all = chains.flatMap((chain) => [...ratios(chain.variance), ...ratios(chain.oracleVariance)]);
  // The ends move in jumps, so that the axis holds still during most of a drag.
  const ends = [1.25, 2, 3, 5, 10, 30, 100, 1000];
  const high = Math.log(ends.find((end) => end >= Math.max(2, ...all)) ?? 1e4);
  const low = -Math.log(ends.find((end) => 1 / end <= Math.min(...all)) ?? 1e4);
  /** @param {number} ratio */
  const y = (ratio) => axes.top + (axes.height * (high - Math.log(Math.max(ratio, 1e-9)))) / (high - low);

  /** @type {[number, string][]} */
  const ticks = [];
  for (const ratio of [1, 10, 0.1, 100, 0.01, 1000, 2, 0.5, 5, 0.2, 3, 30, 1.5, 0.8]) {
    const fits = y(ratio) > axes.top - 1 && y(ratio) < axes.bottom + 1;
    if (fits && ticks.every(([other]) => Math.abs(other - y(ratio)) > 18)) ticks.push([y(ratio), `${ratio}×`]);
  }
  axes.draw(pen, ticks);
  /** @param {Float64Array} variance */
  const curve = (variance) => ratios(variance).map((ratio, k) => [axes.x(frame.grid[k]), y(ratio)]);
  axes.inside(pen, () => {
    for (const chain of chains) line(pen, curve(chain.oracleVariance), { colour: chain.solver, width: 1.5, dash: [1.5, 3] });
    for (const chain of chains) line(pen, curve(chain.variance), lookOf(chain));
    line(pen, curve(frame.trueVariance), TRUTH);
    drawScrubber(pen, axes, state.t);
  });
}

/**
 * Returns the factor that turns step k's amounts into shares of the true variance for each unit of √t.
 * A step is drawn as wide as it is in √t, so equal areas of colour then mean equal amounts.
 * @param {Frame} frame
 * @param {number} k
 */
function perWidth({ grid, trueVariance }, k) {
  return 1 / ((Math.sqrt(grid[k]) - Math.sqrt(grid[k - 1])) * trueVariance[0]);
}

/**
 * Returns the largest such share among all chains. They are drawn on one scale, so that a faint map means a small gap.
 * @param {Frame} frame
 * @param {(chain: Chain) => ArrayLike<number>} amountsOf Equally many for each time of the grid.
 */
function largest(frame, amountsOf) {
  let most = 0;
  for (const amounts of frame.chains.map(amountsOf)) {
    const each = amounts.length / frame.grid.length;
    for (let k = 1; k < frame.grid.length; k++) {
      const factor = perWidth(frame, k);
      for (let i = k * each; i < (k + 1) * each; i++) most = Math.max(most, factor * Math.abs(amounts[i]));
    }
  }
  return most;
}

/**
 * @param {Frame} frame
 * @param {Chain} chain
 * @param {number} leastScale
 */
function mapImage(frame, chain, leastScale) {
  const { grid } = frame;
  const strongest = Math.max(leastScale, largest(frame, ({ map }) => map));
  return imageOf(grid[grid.length - 1], ["adds", "removes"], (t) => {
    const { k } = locate(grid, t);
    const factor = perWidth(frame, k) / strongest;
    const column = chain.map.subarray(k * CATALOG.bins);
    return (bin) => {
      const value = factor * column[bin];
      return (2.5 * value) / (1 + 1.5 * Math.abs(value)); // from −1 to 1, with the faint parts brought out
    };
  });
}

/** @type {Picture} The attribution: where on the plane the shown solver's gap is made, over bars of each step's part. */
function drawMap(pen, width, height, { state, frame }) {
  const { grid } = frame;
  const axes = new Axes(width, height, state.T, BARS);
  const shown = chainOf(frame, state.show);
  drawPlaneAxes(pen, axes);
  if (shown.failure) return;

  axes.inside(pen, () => {
    drawPaint(pen, axes, state.paint, 0.16);
    shade(pen, axes, shown.map, () => mapImage(frame, shown, STEPS[state.step - 1]?.mapScale ?? 0.4));
    drawTrueBand(pen, axes, frame, 0.45);
    drawScrubber(pen, axes, state.t, 0);
  });
  line(pen, [[axes.left, axes.bottom], [axes.right, axes.bottom]], { colour: "quiet", width: 0.75 });
  const tallest = Math.max(0.8, largest(frame, (chain) => chain.parts));
  for (let k = 1; k < grid.length; k++) {
    const bar = ((BARS - 4) * perWidth(frame, k) * Math.abs(shown.parts[k])) / tallest;
    const barWidth = axes.x(grid[k - 1]) - axes.x(grid[k]);
    pen.fillStyle = colour(shown.parts[k] > 0 ? "adds" : "removes");
    pen.fillRect(axes.x(grid[k]), axes.base - bar, 0.85 * barWidth, bar);
  }
  label(pen, "■ adds variance", axes.right - 4, axes.top + 8, "right", "adds");
  label(pen, "■ removes it", axes.right - 4, axes.top + 22, "right", "removes");
  label(pen, "by", axes.left - 6, axes.base - 17, "right");
  label(pen, "step", axes.left - 6, axes.base - 6, "right");
}

/** @type {Picture} The task's mean ± 2 standard deviations along x, with the handle of x. */
function drawSketch(pen, width, height, { state }) {
  const { means, variances, min, max } = taskOf(state);
  const upper = means.map((mean, i) => mean + 2 * Math.sqrt(variances[i]));
  const lower = means.map((mean, i) => mean - 2 * Math.sqrt(variances[i]));
  const high = Math.max(...upper);
  const low = Math.min(...lower);
  const margin = 8; // half of a slider's thumb
  /** @param {number} share */
  const x = (share) => margin + (width - 2 * margin) * share;
  /** @param {number[]} values */
  const curve = (values) => values.map((y, i) => [x(i / (values.length - 1)), 6 + ((height - 12) * (high - y)) / (high - low)]);
  line(pen, [...curve(upper), ...curve(lower).reverse()], { colour: "quiet", fill: 0.22, opacity: 0 });
  line(pen, curve(means), { colour: "quiet" });
  const at = x((state.x - min) / (max - min));
  line(pen, [[at, 0], [at, height]], { colour: "accent", width: 2 });
  dot(pen, at, height - 11, 8, "accent");
}

/**
 * Returns the headings of the pictures whose subject changes: a bold part, and the rest.
 * @param {Scene} scene
 */
function headings({ state, frame }) {
  const { solver, failure } = chainOf(frame, state.show);
  const gap = failure ? 0 : gapPast(frame, solver, 0);
  const early = failure ? 0 : gapPast(frame, solver, EARLY);
  /** @param {number} share */
  const signed = (share) => `${share <= -0.0005 ? "−" : "+"}${percentText(share)}`;
  let summary = `${signed(gap)} of the true variance, ${signed(early)} at t > ${EARLY}`;
  if (state.score === "true" && state.paint.length === 0) summary = "The score is the true one, so there is no gap";
  if (failure) summary = `The chain ${failure}, so there is no map`;
  return {
    plane: [`${solver}’s density and paths`, "Dashed: the true mean ± 2 sd"],
    law: [state.t === 0 ? "Final law" : `t = ${Number(state.t.toPrecision(2))}`, "and truth"],
    variance: ["Variance along the way", "÷ the true one. Dotted: with the true score"],
    map: [`Where ${solver}’s gap is made`, summary],
  };
}
