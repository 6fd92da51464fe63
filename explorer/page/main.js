// The page: controls change the state, the engine turns a state into a frame, and the frame is drawn.

/** The values of the slider of K. An address may give any other. */
const STEP_COUNTS = [2, 4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256];
const PLAY_SECONDS = 5;

let state = opening(1);
/** The last frame, with the state that it was computed for. @type {Scene | undefined} */
let computed;
/** @type {Frame | undefined} */
let drawn;
let computing = false;
let drawPending = false;
let addressTimer = 0;
let playRequest = 0;
/** What the page has to say that is not about the frame, until the next change. */
let message = "";

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
function find(id, kind) {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`the page has no ${kind.name} called ${id}`);
}
/** @param {string} id */
const element = (id) => find(id, HTMLElement);
/** @param {string} id */
const slider = (id) => find(id, HTMLInputElement);
/** @param {string} id */
const menu = (id) => find(id, HTMLSelectElement);
/** @param {string} id */
const canvas = (id) => find(id, HTMLCanvasElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {(Node | string)[]} children Strings stay text.
 */
function make(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/**
 * Leaves text that has not changed alone, so that a screen reader does not read it out again.
 * @param {string} id
 * @param {string} text
 */
function setText(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** @param {string} text */
function tell(text) {
  message = text;
  setText("notice", text);
  redraw();
}

/** @param {Partial<State>} changes */
function change(changes) {
  state = { ...state, ...changes };
  state.t = Math.min(state.t, state.T);
  if (!state.solvers.includes(state.show)) state.show = state.solvers[state.solvers.length - 1];
  message = "";
  element("main").ariaBusy = "true";
  showControls();
  compute();
  redraw();
  // Browsers refuse an address that changes many times a second.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(writeAddress, 150);
}

function writeAddress() {
  history.replaceState(null, "", addressOf(state));
}

/** @param {string} hash */
function readAddress(hash) {
  pause();
  forgetShadings();
  try {
    change(stateOf(hash));
  } catch (error) {
    change(opening(1));
    tell(`The address could not be read: ${/** @type {Error} */ (error).message}. This is the first view.`);
  }
}

/** Says whether the last frame is that of the present state. */
function isCurrent() {
  const needed = /** @type {const} */ (["task", "score", "x", "K", "T", "solvers", "size", "paint"]);
  return needed.every((name) => computed?.state[name] === state[name]);
}

/** Asks for frames until one is current. States that came and went during a frame are skipped. */
async function compute() {
  if (computing) return;
  computing = true;
  try {
    while (!isCurrent()) {
      const asked = state;
      computed = { state: asked, frame: await frameOf(asked) };
      redraw();
    }
  } catch (error) {
    // The controls go back to what the pictures show.
    state = computed?.state ?? state;
    showControls();
    writeAddress();
    tell(`Nothing could be computed: ${/** @type {Error} */ (error).message}.`);
  }
  computing = false;
}

/** Returns the last frame with its own settings, and with the present view of it. */
function currentScene() {
  return computed && { frame: computed.frame, state: { ...computed.state, show: state.show, t: Math.min(state.t, computed.state.T) } };
}

function redraw() {
  if (drawPending) return;
  drawPending = true;
  requestAnimationFrame(() => {
    drawPending = false;
    const scene = currentScene();
    if (!scene) return;
    element("main").ariaBusy = String(!isCurrent());
    // The handle of x and the paint follow the hand at once, ahead of the frame that answers them.
    const ahead = { ...scene, state: { ...scene.state, paint: state.paint, step: state.step, brush: state.brush } };
    // While a frame is awaited, drawing the rest of the last one again would only take time from the engine.
    const awaiting = scene.frame === drawn && !isCurrent();
    if (!awaiting) showWords(scene); // First, since words can change the canvases' sizes.
    present(canvas("sketch"), drawSketch, { ...scene, state });
    if (awaiting && state.paint === scene.state.paint) return;
    present(canvas("plane"), drawPlaneWithBrush, ahead);
    present(canvas("map"), drawMapWithBrush, ahead);
    if (awaiting) return;
    present(canvas("law"), drawLaw, scene);
    present(canvas("variance"), drawVariance, scene);
    drawn = scene.frame;
  });
}

/** @param {Scene} scene */
function showWords(scene) {
  const { frame } = scene;
  for (const [name, [bold, rest]] of Object.entries(headings(scene))) {
    element(`${name}-title`).replaceChildren(`${bold} `, make("span", rest));
  }
  for (const card of element("cards").querySelectorAll("button")) {
    card.hidden = !scene.state.solvers.includes(card.value);
    card.ariaPressed = String(card.value === state.show);
    const ratio = finalRatio(frame, card.value);
    card.getElementsByTagName("b")[0].textContent = timesText(ratio);
    const end = clamp((1 + Math.log2(ratio)) / 3, 0, 1); // The bar spans the ratios from ½ to 4.
    card.style.setProperty("--left", `${100 * Math.min(end, 1 / 3)}%`);
    card.style.setProperty("--right", `${100 - 100 * Math.max(end, 1 / 3)}%`);
  }

  setText("notice", message || failureText(frame));

  const step = STEPS[state.step - 1];
  const moved = step && String(scene.state[step.control]) !== String(opening(state.step)[step.control]);
  const answered = element("answer").dataset.step === String(state.step) && step?.control !== "paint";
  const answering = step && scene.state.step === state.step && (moved || answered);
  element("answer").dataset.step = answering ? String(state.step) : "";
  setText("answer", answering ? step.answer(scene) : "");
}

function showControls() {
  const task = taskOf(state);
  const step = STEPS[state.step - 1];
  Object.assign(element("main").dataset, { step: state.step, brush: state.brush });
  for (const button of element("steps").querySelectorAll("button")) {
    button.ariaCurrent = Number(button.value) === state.step ? "step" : null;
  }
  for (const control of /** @type {HTMLCollectionOf<HTMLElement>} */ (element("controls").children)) {
    control.hidden = step !== undefined && control.dataset.control !== step.control;
  }
  if (step) {
    setText("progress", `${state.step} of ${STEPS.length} · ${step.title}`);
    setText("question", step.question);
    setText("instruction", step.instruction);
    setText("next", state.step < STEPS.length ? "Next →" : "Free play →");
  }

  if (menu("score").dataset.task !== task.id) {
    menu("score").dataset.task = task.id;
    menu("score").replaceChildren(...task.scores.map(({ id, label }) => new Option(label, id)));
  }
  menu("task").value = state.task;
  menu("score").value = state.score;
  Object.assign(slider("x"), { min: task.min, max: task.max, step: (task.max - task.min) / 200 });
  /** @type {(id: string, value: number, text: string) => void} */
  const set = (id, value, text) => {
    slider(id).valueAsNumber = value;
    slider(id).ariaValueText = text;
    if (id !== "t") setText(`${id}-value`, text);
  };
  set("x", state.x, numberText(state.x));
  set("K", STEP_COUNTS.findIndex((count) => count >= state.K), String(state.K));
  set("T", state.T, String(state.T));
  set("size", state.size, numberText(state.size, 2));
  set("t", Number(slider("t").max) * (1 - Math.sqrt(state.t / state.T)), `t = ${state.t}`);
  for (const box of element("solvers").querySelectorAll("input")) box.checked = state.solvers.includes(box.value);
  for (const radio of element("brushes").querySelectorAll("input")) radio.checked = radio.value === state.brush;
  for (const id of ["undo", "clear"]) find(id, HTMLButtonElement).disabled = state.paint.length === 0;
}

/**
 * Opens a guided step. Free play, which is step 0, goes on from the present state.
 * @param {number} step
 */
function goTo(step) {
  pause();
  forgetShadings();
  change(step > 0 ? opening(step) : { step, brush: state.brush === "time" ? "plant" : state.brush });
  scrollTo(0, 0);
}

/** @param {number} rootT */
function setTime(rootT) {
  change({ t: rootT < 0.02 ? 0 : Number((rootT ** 2).toPrecision(3)) });
}

/** @param {number} rootT */
function scrubTo(rootT) {
  pause();
  setTime(rootT);
}

function play() {
  const from = Math.sqrt(state.t || state.T);
  const began = performance.now();
  const advance = () => {
    setTime(from - (Math.sqrt(state.T) * (performance.now() - began)) / (1000 * PLAY_SECONDS));
    if (state.t > 0) playRequest = requestAnimationFrame(advance);
    else pause();
  };
  element("play").ariaLabel = "Pause";
  advance();
}

function pause() {
  cancelAnimationFrame(playRequest);
  element("play").ariaLabel = "Play";
}

/** Another task starts at its noisiest input, and keeps the score if it has such a network. */
function chooseTask() {
  const task = taskOf({ ...state, task: menu("task").value });
  const inner = task.variances.slice(0, -10);
  const share = Math.round((200 * inner.lastIndexOf(Math.max(...inner))) / (task.variances.length - 1)) / 200;
  const score = task.scores.find(({ id }) => id === state.score) ?? task.scores[1];
  change({ task: task.id, score: score.id, x: Number((task.min + share * (task.max - task.min)).toFixed(4)) });
}

async function copyLink() {
  writeAddress();
  try {
    await navigator.clipboard.writeText(location.href);
    setText("link", "Copied");
    setTimeout(() => setText("link", "Copy link"), 1500);
  } catch {
    tell("This browser would not copy the link. Copy it from the address bar.");
  }
}

function build() {
  [...STEPS.map(({ title }) => title), ""].forEach((title, n) => {
    const step = title ? n + 1 : 0;
    const button = title ? make("button", String(step), make("span", ` ${title}`)) : make("button", "Free play");
    Object.assign(button, { value: step, ariaLabel: title ? `Step ${step}: ${title}` : null, onclick: () => goTo(step) });
    element("steps").append(button);
  });
  menu("task").append(...CATALOG.tasks.map(({ id, name }) => new Option(name, id)));
  for (const solver of CATALOG.solvers) {
    const chip = make("label", Object.assign(make("input"), { type: "checkbox", value: solver }), make("i"), solver);
    const card = make("button", make("i"), solver, make("b"), make("u"));
    Object.assign(card, { value: solver, hidden: true, title: `Show ${solver}’s paths and map` });
    card.onclick = () => change({ show: solver });
    for (const part of [chip, card]) part.style.setProperty("--colour", colour(solver));
    element("solvers").append(chip);
    element("cards").append(card);
  }
  slider("K").max = String(STEP_COUNTS.length - 1);
  slider("T").max = String(CATALOG.maxHorizon);
}

function listen() {
  menu("task").onchange = chooseTask;
  menu("score").onchange = () => change({ score: menu("score").value });
  for (const id of ["x", "T", "size"]) slider(id).oninput = () => change({ [id]: slider(id).valueAsNumber });
  slider("K").oninput = () => change({ K: STEP_COUNTS[slider("K").valueAsNumber] });
  slider("t").oninput = () => scrubTo(Math.sqrt(state.T) * (1 - slider("t").valueAsNumber / Number(slider("t").max)));
  /** @param {string} id */
  const checked = (id) => [...element(id).querySelectorAll("input")].filter((box) => box.checked).map((box) => box.value);
  element("solvers").onchange = () => change({ solvers: checked("solvers").length > 0 ? checked("solvers") : state.solvers });
  element("brushes").onchange = () => change({ brush: checked("brushes")[0] });
  element("undo").onclick = () => change({ paint: state.paint.slice(0, -1) });
  element("clear").onclick = () => change({ paint: [] });
  element("play").onclick = () => (element("play").ariaLabel === "Play" ? play() : pause());
  element("example").onclick = () => change(STEPS[state.step - 1].example);
  element("next").onclick = () => goTo((state.step + 1) % (STEPS.length + 1));
  element("link").onclick = copyLink;
  for (const [id, save] of Object.entries({ png: savePNG, csv: saveCSV })) {
    element(id).onclick = () => {
      const scene = currentScene();
      if (scene) save(scene);
    };
  }
  followPointer(canvas("plane"), 0);
  followPointer(canvas("map"), BARS);
  followKeys(canvas("plane"));
  // A pending writeAddress may replace the visitor's address before this event arrives, so the event's own is read.
  addEventListener("hashchange", (event) => readAddress(new URL(event.newURL).hash));
  matchMedia("(prefers-color-scheme: dark)").onchange = () => {
    forgetShadings();
    redraw();
  };
  new ResizeObserver(redraw).observe(canvas("plane"));
}

build();
listen();
readAddress(location.hash);
