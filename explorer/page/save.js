// Saves the picture as PNG, and the numbers as CSV.

/**
 * @param {Blob} blob
 * @param {State} state
 * @param {string} extension
 */
function download(blob, state, extension) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = `varpath-${state.task}-${state.score}.${extension}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {Scene} scene */
function saveCSV({ state, frame }) {
  const { centre, unit } = scoreOf(state);
  const rows = ["task,score,x,strokes,solver,failure,k,t,mean,variance,oracle_variance,true_variance,part,y_centre,y_unit"];
  /** @param {number | undefined} value A chain that failed has none. */
  const cell = (value) => (value === undefined ? "" : Number(value.toPrecision(6)));
  for (const chain of frame.chains) {
    const settings = [state.task, state.score, state.x, state.paint.length, chain.solver, chain.failure];
    frame.grid.forEach((t, k) => {
      const numbers = [t, chain.mean[k], chain.variance[k], chain.oracleVariance[k], frame.trueVariance[k], chain.parts[k], centre, unit];
      rows.push([...settings, k, ...numbers.map(cell)].join(","));
    });
  }
  download(new Blob([`${rows.join("\n")}\n`], { type: "text/csv" }), state, "csv");
}

/**
 * Draws the four pictures at one size, whatever the screen, under the settings that made them.
 * @param {Scene} scene
 */
function savePNG(scene) {
  const { state, frame } = scene;
  const [width, height, scale] = [1100, 760, 2];
  const pen = sheet(scale * width, scale * height);
  pen.scale(scale, scale);
  pen.fillStyle = colour("panel");
  pen.fillRect(0, 0, width, height);

  /** @type {(x: number, y: number, size: number, parts: string[]) => void} */
  const write = (x, y, size, [bold, rest]) => {
    pen.font = `bold ${size}px system-ui, sans-serif`;
    pen.fillStyle = colour("ink");
    pen.fillText(bold, x, y);
    const after = x + pen.measureText(`${bold} `).width;
    pen.font = `${size}px system-ui, sans-serif`;
    pen.fillStyle = colour("quiet");
    pen.fillText(rest, after, y);
  };
  /** @type {(picture: Picture, x: number, y: number, w: number, h: number, heading: string[]) => void} */
  const panel = (picture, x, y, w, h, heading) => {
    write(x, y - 6, 12, heading);
    pen.save();
    pen.translate(x, y);
    picture(pen, w, h, scene);
    pen.restore();
  };

  const planted = state.paint.some(({ mend }) => !mend) ? `, with a planted error of ${numberText(state.size)}` : "";
  const mended = state.paint.some(({ mend }) => mend) ? ", mended in part" : "";
  const settings = `${scoreOf(state).label}${planted}${mended}. K = ${state.K}, T = ${state.T}.`;
  write(20, 32, 16, [`${taskOf(state).name} at x = ${numberText(state.x)}.`, settings]);
  write(20, 60, 13, ["Final variance", "÷ true:"]);
  frame.chains.forEach(({ solver }, n) => {
    dot(pen, 200 + 150 * n, 55, 5, solver);
    write(210 + 150 * n, 60, 13, [solver, timesText(finalRatio(frame, solver))]);
  });
  const titles = headings(scene);
  panel(drawPlane, 20, 100, 880, 370, titles.plane);
  panel(drawLaw, 910, 100, 170, 370, titles.law);
  panel(drawVariance, 20, 505, 520, 240, titles.variance);
  panel(drawMap, 560, 505, 520, 240, titles.map);
  pen.canvas.toBlob((blob) => blob && download(blob, state, "png"));
}
