// Turns a pointer or the keys on a picture of the plane into paint, or into a time.

/** Where the keys have put the brush, while they are in use. @type {Point | undefined} */
let keyBrush;

/**
 * Begins a stroke at a point, or leads the last stroke on to it.
 * @param {Point} at
 * @param {boolean} begin
 */
function paintAt(at, begin) {
  const point = onPlane(at);
  const last = state.paint.at(-1);
  if (state.paint.reduce((sum, { points }) => sum + points.length, 0) >= MAX_POINTS) {
    tell("The address can hold no more paint. Undo or clear some.");
    return;
  }
  if (begin || !last) {
    change({ paint: [...state.paint, { mend: state.brush === "mend", points: [point] }] });
    return;
  }
  const from = last.points[last.points.length - 1];
  const radii = Math.hypot((point[0] - from[0]) / CATALOG.brush[0], (point[1] - from[1]) / CATALOG.brush[1]);
  if (radii < 0.2) return; // It would lengthen the address, and change little.
  change({ paint: [...state.paint.slice(0, -1), { ...last, points: [...last.points, point] }] });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {number} strip That of the picture's axes.
 */
function followPointer(canvas, strip) {
  /** @type {(event: PointerEvent, begin: boolean) => void} */
  const act = (event, begin) => {
    const point = new Axes(canvas.clientWidth, canvas.clientHeight, state.T, strip).point(event.offsetX, event.offsetY);
    if (state.brush === "time") scrubTo(point[0]);
    else paintAt(point, begin);
  };
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    keyBrush = undefined;
    canvas.setPointerCapture(event.pointerId);
    act(event, true);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (event.isPrimary && canvas.hasPointerCapture(event.pointerId)) act(event, false);
  });
}

/** @param {HTMLCanvasElement} canvas */
function followKeys(canvas) {
  /** @type {Record<string, Point | undefined>} */
  const moves = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1], " ": [0, 0], Enter: [0, 0] };
  /** The paint after the keys' last stroke. While it is still the state's, that stroke can go on. @type {Stroke[] | undefined} */
  let painted;
  canvas.addEventListener("keydown", (event) => {
    const move = moves[event.key];
    if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const [radiusT, radiusY] = CATALOG.brush;
    if (state.brush === "time") {
      scrubTo(Math.sqrt(state.t) + (move[0] * radiusT) / 2);
      return;
    }
    const from = keyBrush ?? [0.8 * Math.sqrt(state.T), 0];
    keyBrush = onPlane([Math.min(from[0] + move[0] * radiusT, Math.sqrt(state.T)), from[1] + move[1] * radiusY]);
    if (event.shiftKey || !event.key.startsWith("Arrow")) {
      if (painted !== state.paint) paintAt(from, true);
      paintAt(keyBrush, false);
      painted = state.paint;
    } else {
      painted = undefined;
    }
    redraw();
  });
  canvas.addEventListener("blur", () => {
    keyBrush = undefined;
    painted = undefined;
    redraw();
  });
}

/** @type {Picture} The plane, with a step's hint of where to paint, and the keys' brush. */
function drawPlaneWithBrush(pen, width, height, scene) {
  drawPlane(pen, width, height, scene);
  const axes = new Axes(width, height, scene.state.T);
  const { step, paint, brush } = scene.state;
  if (step > 0 && brush === "plant" && paint.length === 0) {
    const hint = STEPS[step - 1].example.paint ?? [];
    drawPaint(pen, axes, hint, 0.13);
    label(pen, "paint here", axes.x(hint[0].points[0][0] ** 2), axes.top + 14, "center", "plant");
  }
  drawKeyBrush(pen, axes);
}

/** @type {Picture} */
function drawMapWithBrush(pen, width, height, scene) {
  drawMap(pen, width, height, scene);
  drawKeyBrush(pen, new Axes(width, height, scene.state.T, BARS));
}

/**
 * @param {Pen} pen
 * @param {Axes} axes
 */
function drawKeyBrush(pen, axes) {
  if (!keyBrush) return;
  const radiusX = (CATALOG.brush[0] * axes.width) / Math.sqrt(axes.horizon);
  pen.beginPath();
  pen.ellipse(axes.x(keyBrush[0] ** 2), axes.y(keyBrush[1]), radiusX, axes.y(0) - axes.y(CATALOG.brush[1]), 0, 0, 2 * Math.PI);
  pen.strokeStyle = colour(state.brush);
  pen.lineWidth = 2;
  pen.stroke();
}
