// Runs the library, compiled to WebAssembly, in workers, so that a slow frame never holds up a drag.

/** The worker's whole program. It answers each message with one. */
function workerMain() {
  /** @param {string} base64 */
  function decode(base64) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return bytes;
  }
  /** @param {typeof ENGINE} modules */
  async function start({ module, simd }) {
    const unpacked = new Blob([decode(module)]).stream().pipeThrough(new DecompressionStream("gzip"));
    const go = new Go();
    // Go's module needs the other's function, and the other needs Go's memory, so the function is looked up late.
    /** @type {(...integers: number[]) => void} */
    let vectorized;
    /** @type {typeof vectorized} */
    const addRows = (out, bias, matrix, terms, count, strips) => vectorized(out, bias, matrix, terms, count, strips);
    const code = await new Response(unpacked).arrayBuffer();
    const { instance } = await WebAssembly.instantiate(code, { ...go.importObject, simd: { addRows } });
    const products = await WebAssembly.instantiate(decode(simd), { go: { memory: instance.exports.mem } });
    vectorized = /** @type {typeof vectorized} */ (products.instance.exports.addRows);
    go.run(instance);
    return {};
  }
  self.onmessage = async ({ data }) => {
    try {
      if (data.module) postMessage(await start(data));
      else if (data.model) postMessage(varpathLoad(data.name, data.model));
      else postMessage(varpathFrame(data.name, data.state));
      varpathCollect();
    } catch (error) {
      postMessage({ error: String(error) });
    }
  };
}

/** The models' JSON, by name. @type {Map<string, string>} */
const models = new Map();

/**
 * A model's script calls this.
 * @param {string} name
 * @param {unknown} model
 */
function receiveModel(name, model) {
  models.set(name, JSON.stringify(model));
}

/** One copy of the library, in a worker. It takes one question at a time. */
class Engine {
  #worker = new Worker(URL.createObjectURL(new Blob([`${ENGINE.runtime}\n(${workerMain})()`], { type: "text/javascript" })));
  #started = this.#ask(ENGINE);
  /** @type {Set<string>} */
  #loaded = new Set();

  /**
   * @param {string} name The model's.
   * @param {State} state
   * @returns {Promise<Frame>}
   */
  async frame(name, { x, K, T, solvers, paint, size }) {
    await this.#started;
    if (!this.#loaded.has(name)) await this.#ask({ name, model: models.get(name) });
    this.#loaded.add(name);
    const request = { x, steps: K, horizon: T, solvers, strokes: paint, size };
    return /** @type {Frame} */ (await this.#ask({ name, state: JSON.stringify(request) }));
  }

  /**
   * @param {object} message
   * @returns {Promise<unknown>}
   */
  #ask(message) {
    return new Promise((resolve, reject) => {
      this.#worker.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data));
      this.#worker.onerror = () => reject(new Error("this browser could not start the solvers"));
      this.#worker.postMessage(message);
    });
  }
}

const engines = [new Engine(), new Engine()];

/**
 * Computes a state's frame, with half of the solvers in each worker. Only one frame may be asked for at a time.
 * @param {State} state
 * @returns {Promise<Frame>}
 */
async function frameOf(state) {
  const name = `${state.task}.${state.score}`;
  if (!models.has(name)) await loadScript(`data/${name}.js`);
  const half = Math.ceil(state.solvers.length / 2);
  const shares = [state.solvers.slice(0, half), state.solvers.slice(half)];
  const asked = engines.map((engine, n) => engine.frame(name, { ...state, solvers: shares[n] }));
  await Promise.allSettled(asked); // If one fails, the other must be free before the next frame.
  const [first, second] = await Promise.all(asked);
  return { ...first, chains: [...first.chains, ...second.chains] };
}

/** @param {string} path */
function loadScript(path) {
  return new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = path;
    script.onload = resolve;
    script.onerror = () => reject(new Error(`the file ${path} is missing from the explorer's folder`));
    document.head.append(script);
  });
}
