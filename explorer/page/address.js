// The address holds the whole state, after its #.

/** Paint may hold this many points, which keeps an address under 8,000 characters. */
const MAX_POINTS = 1500;

/** @type {State} */
const DEFAULTS = {
  step: 0,
  task: "sine",
  score: "log-noise",
  x: 0.85,
  K: 64,
  T: 10,
  solvers: ["EM", "ExpInt", "PF-ODE"],
  show: "PF-ODE",
  t: 0,
  brush: "plant",
  size: 0.3,
  paint: [],
};

/**
 * Returns the state in which a guided step opens, or free play for step 0.
 * @param {number} step
 * @returns {State}
 */
function opening(step) {
  return { ...DEFAULTS, ...STEPS[step - 1]?.start, step };
}

/** @param {State} state */
function addressOf(state) {
  const fields = { ...state, paint: paintText(state.paint) };
  const pairs = Object.entries(fields).filter(([, value]) => value !== "");
  return `#${pairs.map(([name, value]) => `${name}=${value}`).join("&")}`;
}

/**
 * Reads an address. What it leaves out is as its step opens. It throws an error that names the first fault.
 * @param {string} hash
 * @returns {State}
 */
function stateOf(hash) {
  const given = new URLSearchParams(hash.slice(1));
  for (const name of given.keys()) {
    if (!Object.hasOwn(DEFAULTS, name)) throw new Error(`there is no setting “${name.slice(0, 40)}”`);
  }
  /** @type {(name: string, wanted: string) => Error} */
  const fault = (name, wanted) => new Error(`${name} is “${given.get(name)?.slice(0, 40)}”, and must be ${wanted}`);

  /** @type {(name: string, usual: number, low: number, high: number, whole?: boolean) => number} */
  const number = (name, usual, low, high, whole = false) => {
    const text = given.get(name);
    if (text === null) return clamp(usual, low, high);
    const value = text.trim() === "" ? Number.NaN : Number(text);
    if (value >= low && value <= high && (!whole || Number.isInteger(value))) return value;
    throw fault(name, `a ${whole ? "whole " : ""}number from ${low} to ${high}`);
  };
  /** @type {(name: string, usual: string, options: string[]) => string} */
  const choice = (name, usual, options) => {
    const text = given.get(name) ?? (options.includes(usual) ? usual : options[options.length - 1]);
    if (options.includes(text)) return text;
    throw fault(name, `one of ${options.join(", ")}`);
  };

  const start = opening(number("step", given.size === 0 ? 1 : 0, 0, STEPS.length, true));
  const state = { ...start };
  state.task = choice("task", start.task, CATALOG.tasks.map(({ id }) => id));
  const task = taskOf(state);
  state.score = choice("score", start.score, task.scores.map(({ id }) => id));
  state.x = number("x", start.x, task.min, task.max);
  state.K = number("K", start.K, 1, CATALOG.maxSteps, true);
  state.T = number("T", start.T, 1, CATALOG.maxHorizon);
  state.t = number("t", start.t, 0, state.T);
  state.size = number("size", start.size, -1, 1);
  state.brush = choice("brush", start.brush, ["plant", "mend", "time"]);

  const solvers = given.get("solvers")?.split(",") ?? start.solvers;
  if (!solvers.every((name) => CATALOG.solvers.includes(name))) throw fault("solvers", `some of ${CATALOG.solvers.join(", ")}`);
  state.solvers = CATALOG.solvers.filter((name) => solvers.includes(name));
  state.show = choice("show", start.show, state.solvers);
  state.paint = given.has("paint") ? paintOf(given.get("paint") ?? "") : start.paint;

  // A step's words are about its own settings, so an address that changes any other opens in free play.
  if (state.step > 0) {
    const { control } = STEPS[state.step - 1];
    const asOpened = { ...state, [control]: start[control], t: start.t, show: start.show };
    if (addressOf(asOpened) !== addressOf(start)) state.step = 0;
  }
  return state;
}

// A point is √t and y + reach, in hundredths, as two digits each in base 36. A stroke ends in P if it plants and M if it mends.

/** @param {Stroke[]} paint */
function paintText(paint) {
  /** @param {number} value */
  const digits = (value) => Math.round(100 * value).toString(36).padStart(2, "0");
  /** @param {Point} point */
  const pointText = ([rootT, y]) => digits(rootT) + digits(y + CATALOG.reach);
  return paint.map((stroke) => stroke.points.map(pointText).join("") + (stroke.mend ? "M" : "P")).join("");
}

/**
 * @param {string} text
 * @returns {Stroke[]}
 */
function paintOf(text) {
  const damaged = new Error("its paint is cut short or damaged");
  if (text.length > 5 * MAX_POINTS) throw damaged;
  const paint = Array.from(text.matchAll(/((?:[0-9a-z]{4})+)([PM])/gy), ([, digits, kind]) => ({
    mend: kind === "M",
    points: Array.from(digits.matchAll(/(..)(..)/g), ([, rootT, y]) =>
      onPlane([Number.parseInt(rootT, 36) / 100, Number.parseInt(y, 36) / 100 - CATALOG.reach]),
    ),
  }));
  if (paintText(paint) !== text) throw damaged;
  return paint;
}

/**
 * Brings a point onto the plane, and rounds it as the address will, so that a link gives the very same numbers.
 * @param {Point} point
 * @returns {Point}
 */
function onPlane([rootT, y]) {
  /** @param {number} value */
  const rounded = (value) => Math.round(100 * value) / 100;
  return [rounded(clamp(rootT, 0, Math.sqrt(CATALOG.maxHorizon))), rounded(clamp(y, -CATALOG.reach, CATALOG.reach))];
}
