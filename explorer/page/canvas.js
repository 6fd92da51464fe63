// What the pictures share: colours, axes, lines and labels.

const theme = getComputedStyle(document.documentElement);

/** @param {string} name A solver, or another colour of style.css. */
function colour(name) {
  return theme.getPropertyValue(`--${name}`).trim();
}

/** @param {string} name */
function channels(name) {
  return [1, 3, 5].map((at) => Number.parseInt(colour(name).slice(at, at + 2), 16));
}

/** The box inside a picture's axes. Time runs from T on the left to 0 on the right, evenly in √t. */
class Axes {
  /**
   * @param {number} width
   * @param {number} height
   * @param {number} horizon
   * @param {number} strip The height that is left free between the box and the times.
   */
  constructor(width, height, horizon, strip = 0) {
    this.left = 40;
    this.right = width - 8;
    this.top = 6;
    this.base = height - 20;
    this.bottom = this.base - strip;
    this.width = this.right - this.left;
    this.height = this.bottom - this.top;
    this.horizon = horizon;
  }

  /** @param {number} t */
  x(t) {
    return this.right - this.width * Math.sqrt(t / this.horizon);
  }

  /** @param {number} y */
  y(y) {
    return this.top + this.height * (0.5 - clamp(y, -1e3, 1e3) / (2 * CATALOG.reach));
  }

  /**
   * Returns the point of the plane at a pixel.
   * @param {number} x
   * @param {number} y
   * @returns {Point}
   */
  point(x, y) {
    const rootT = Math.sqrt(this.horizon) * clamp((this.right - x) / this.width, 0, 1);
    return [rootT, 2 * CATALOG.reach * (0.5 - (y - this.top) / this.height)];
  }

  /**
   * Draws the axis of time, and ticks up the side.
   * @param {Pen} pen
   * @param {[number, string][]} ticks Heights in pixels, with their labels.
   */
  draw(pen, ticks) {
    for (const [y, text] of ticks) {
      line(pen, [[this.left, y], [this.right, y]], { colour: "rule", width: 0.75 });
      label(pen, text, this.left - 6, y, "right");
    }
    let free = 0;
    for (const t of [this.horizon, ...[15, 10, 5, 3, 1, 0.3, 0].filter((time) => time < this.horizon)]) {
      const x = this.x(t);
      if (x < free) continue;
      line(pen, [[x, this.top], [x, this.base + 3]], { colour: "rule", width: 0.75 });
      label(pen, t === this.horizon ? `t = ${t}` : String(t), x, this.base + 12, "center");
      free = x + (t === this.horizon ? 38 : 24);
    }
  }

  /**
   * Keeps some drawing inside the box.
   * @param {Pen} pen
   * @param {() => void} draw
   */
  inside(pen, draw) {
    pen.save();
    pen.beginPath();
    pen.rect(this.left, this.top, this.width, this.height);
    pen.clip();
    draw();
    pen.restore();
  }
}

/**
 * @param {Pen} pen
 * @param {number[][]} points
 * @param {{colour: string, width?: number, dash?: number[], opacity?: number, fill?: number}} look Fill is the opacity of the inside.
 */
function line(pen, points, look) {
  pen.save();
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.fillStyle = colour(look.colour);
  pen.strokeStyle = colour(look.colour);
  pen.globalAlpha = look.fill ?? 0;
  if (look.fill) pen.fill();
  pen.globalAlpha = look.opacity ?? 1;
  pen.lineWidth = look.width ?? 1;
  pen.lineJoin = "round";
  pen.setLineDash(look.dash ?? []);
  pen.stroke();
  pen.restore();
}

/**
 * @param {Pen} pen
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 * @param {string} name
 */
function dot(pen, x, y, radius, name) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = colour(name);
  pen.fill();
}

/**
 * Writes small text, with a halo that keeps it readable over lines.
 * @param {Pen} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {CanvasTextAlign} align
 */
function label(pen, text, x, y, align, name = "quiet") {
  pen.save();
  pen.font = "11px system-ui, sans-serif";
  pen.textAlign = align;
  pen.textBaseline = "middle";
  pen.strokeStyle = colour("panel");
  pen.lineWidth = 3;
  pen.lineJoin = "round";
  pen.strokeText(text, x, y);
  pen.fillStyle = colour(name);
  pen.fillText(text, x, y);
  pen.restore();
}

/**
 * Returns a blank canvas that is not on the page.
 * @param {number} width
 * @param {number} height
 */
function sheet(width, height) {
  return /** @type {Pen} */ (Object.assign(document.createElement("canvas"), { width, height }).getContext("2d"));
}

/** The images that have been made of a frame's pictures. Play and paint draw one frame many times. */
let shadings = /** @type {WeakMap<Float32Array, HTMLCanvasElement>} */ (new WeakMap());

/** A change of theme or of step needs new images. */
function forgetShadings() {
  shadings = new WeakMap();
}

/**
 * Shades the box with one of a frame's pictures.
 * @param {Pen} pen
 * @param {Axes} axes
 * @param {Float32Array} picture
 * @param {() => HTMLCanvasElement} makeImage
 */
function shade(pen, axes, picture, makeImage) {
  const image = shadings.get(picture) ?? makeImage();
  shadings.set(picture, image);
  pen.drawImage(image, axes.left, axes.top, axes.width, axes.height);
}

/**
 * Makes an image of the plane, a column at a time.
 * @param {number} horizon
 * @param {[string, string]} names The colours of positive and negative values.
 * @param {(t: number) => (bin: number) => number} valuesAt Values from −1 to 1, which give the opacity.
 */
function imageOf(horizon, names, valuesAt) {
  const columns = 160;
  const rows = CATALOG.bins;
  const [positive, negative] = names.map(channels);
  const image = new ImageData(columns, rows);
  const pixels = image.data;
  for (let column = 0; column < columns; column++) {
    const values = valuesAt(horizon * (1 - (column + 0.5) / columns) ** 2);
    for (let bin = 0; bin < rows; bin++) {
      const value = values(bin);
      const rgb = value >= 0 ? positive : negative;
      const at = 4 * ((rows - 1 - bin) * columns + column);
      pixels[at] = rgb[0];
      pixels[at + 1] = rgb[1];
      pixels[at + 2] = rgb[2];
      pixels[at + 3] = 255 * Math.abs(value);
    }
  }
  const small = sheet(columns, rows);
  small.putImageData(image, 0, 0);
  return small.canvas;
}

/**
 * Draws a picture on a canvas of the page, at the screen's own resolution.
 * @param {HTMLCanvasElement} canvas
 * @param {Picture} picture
 * @param {Scene} scene
 */
function present(canvas, picture, scene) {
  const { clientWidth: width, clientHeight: height } = canvas;
  if (width === 0 || height === 0) return;
  const scale = Math.min(devicePixelRatio, 2);
  const pixels = { width: Math.round(width * scale), height: Math.round(height * scale) };
  if (canvas.width !== pixels.width || canvas.height !== pixels.height) Object.assign(canvas, pixels);
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.setTransform(scale, 0, 0, scale, 0, 0);
  pen.clearRect(0, 0, width + 1, height + 1);
  picture(pen, width, height, scene);
}
