// What the page's scripts share. They are plain scripts in one scope, because a page opened from a file cannot load modules.

/** Written by internal/explorer/export, into data/catalog.js. */
declare const CATALOG: {
  tasks: Task[];
  solvers: string[];
  /** The plane shows y from −reach to reach, and a picture cuts that into bins. */
  reach: number;
  bins: number;
  /** The brush's radii along √t and y. */
  brush: Point;
  maxSteps: number;
  maxHorizon: number;
};

/** Written into data/engine.js: Go's wasm_exec.js, its gzipped module, and the module for matrix products, both in base64. */
declare const ENGINE: { runtime: string; module: string; simd: string };

// These exist only in the worker.
declare class Go {
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
}
declare function varpathLoad(name: string, model: string): { error?: string };
declare function varpathCollect(): void;
declare function varpathFrame(name: string, state: string): Frame | { error: string };

interface Task {
  id: string;
  name: string;
  min: number;
  max: number;
  scores: Score[];
  means: number[];
  variances: number[];
}

interface Score {
  id: string;
  label: string;
  trainedTo: number;
  centre: number;
  unit: number;
}

/** A place on the plane: √t and y. */
type Point = [number, number];

interface Stroke {
  mend: boolean;
  points: Point[];
}

/** All that the address holds, under the same names. */
interface State {
  /** The guided step, from 1, or 0 in free play. */
  step: number;
  task: string;
  score: string;
  x: number;
  K: number;
  T: number;
  solvers: string[];
  /** The solver whose density and map are drawn. */
  show: string;
  /** The scrubber's time. It is 0 at the end of the chains. */
  t: number;
  brush: string;
  size: number;
  paint: Stroke[];
}

/** explorer.Frame. Entry k of a list belongs to time t_k, and a picture has CATALOG.bins values for each k. */
interface Frame {
  grid: Float64Array;
  trueMean: Float64Array;
  trueVariance: Float64Array;
  trueDensity: Float32Array;
  chains: Chain[];
}

/** explorer.Chain. */
interface Chain {
  solver: string;
  /** A chain that has failed has only its paths. */
  failure: "" | "diverged" | "collapsed";
  outside: number;
  outsideVariance: number;
  paths: Float64Array;
  mean: Float64Array;
  variance: Float64Array;
  oracleVariance: Float64Array;
  density: Float32Array;
  parts: Float64Array;
  map: Float32Array;
}

/** A frame with the state that it is drawn for. */
interface Scene {
  state: State;
  frame: Frame;
}

interface Step {
  title: string;
  question: string;
  instruction: string;
  /** The one part of the state that the step lets the visitor change, and the id of its control. */
  control: "x" | "K" | "T" | "paint";
  start: Partial<State>;
  /** What "Show me" does. */
  example: Partial<State>;
  /** The least amount that the map draws at full strength. A high one lets it fade as the visitor mends. */
  mapScale?: number;
  /** It is made from the frame, so that it holds wherever the control has been put. */
  answer(scene: Scene): string;
}

type Pen = CanvasRenderingContext2D;
type Picture = (pen: Pen, width: number, height: number, scene: Scene) => void;
