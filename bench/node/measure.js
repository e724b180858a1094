// Times the frames of one workload at one size.
import { root } from '../../tools/commands.js';

/**
 * @typedef {{name: string, suite?: string, sizes: number[], run: (run: Run) => Promise<void>}} Workload
 * @typedef {{start: () => void, enter: (phase: number) => void, hasEnough: () => boolean, stop: () => number}} Profiler
 */

// As in ../profile.h.
const [UNTIMED, CALLING, WAITING] = [0, 1, 2];

export function loadProfiler() {
  const module = { exports: /** @type {Profiler} */ ({}) };
  process.dlopen(module, `${root}build/bench/profiler.so`);
  return module.exports;
}

// The warm-up, which lets the compiler optimise, has as long as the measurement.
const FEWEST_FRAMES = 3;

const processMilliseconds = () => {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
};

export class Run {
  /** Counts from 1. */
  frame = 0;
  /** Reported in place of the frames' figures. @type {number | undefined} */
  bytes;
  /** @type {{total: number, caller: number, process: number}[]} */
  #frames = [];
  #isWarm = false;
  #phaseEnd = 0;
  #start = 0;
  #processStart = 0;
  #submitted = 0;

  /** @param {GPUDevice} device @param {number} size @param {number} seconds @param {Profiler} [profiler] */
  constructor(device, size, seconds, profiler) {
    this.profiler = profiler;
    profiler?.start();
    this.device = device;
    this.size = this.operations = size;
    this.milliseconds = seconds * 1000;
  }

  nextFrame() {
    const isPhaseOver = this.#frames.length >= FEWEST_FRAMES && performance.now() >= this.#phaseEnd;
    if (isPhaseOver && this.#isWarm && (this.profiler?.hasEnough() ?? true)) return false;
    if (isPhaseOver || this.frame === 0) {
      this.#isWarm = isPhaseOver;
      this.#frames = [];
      this.#phaseEnd = performance.now() + this.milliseconds;
    }
    this.frame++;
    this.restartClock();
    return true;
  }

  restartClock() {
    if (this.#isWarm) this.profiler?.enter(CALLING);
    this.#processStart = processMilliseconds();
    this.#start = performance.now();
  }

  /**
   * Ends the timed part of a frame: submits, and reads `readback` into `words`.
   * @param {GPUCommandEncoder} encoder @param {GPUBuffer} readback @param {Uint32Array} words
   */
  async finishFrame(encoder, readback, words) {
    this.device.queue.submit([encoder.finish()]);
    this.#submitted = performance.now();
    if (this.#isWarm) this.profiler?.enter(WAITING);
    await readback.mapAsync(GPUMapMode.READ);
    words.set(new Uint32Array(readback.getMappedRange()));
    readback.unmap();
    this.profiler?.enter(UNTIMED);
    this.#frames.push({
      total: performance.now() - this.#start,
      caller: this.#submitted - this.#start,
      process: processMilliseconds() - this.#processStart,
    });
  }

  /** Medians for one operation. `mean` also shows the collections that few frames meet. */
  figures() {
    if (this.profiler) return { own: this.profiler.stop() };
    if (this.bytes !== undefined) return { unit: 'bytes', total: this.bytes };
    const scaled = (/** @type {number} */ milliseconds) =>
      Math.round((milliseconds * 1e7) / this.operations) / 10;
    const median = (/** @type {'total'|'caller'|'process'} */ key) =>
      scaled(
        Float64Array.from(this.#frames, (frame) => frame[key]).sort()[this.#frames.length >> 1],
      );
    const mean = scaled(
      this.#frames.reduce((sum, frame) => sum + frame.total, 0) / this.#frames.length,
    );
    return {
      unit: 'ns',
      total: median('total'),
      caller: median('caller'),
      process: median('process'),
      mean,
    };
  }
}

/** @param {number} actual @param {number} expected @param {string} what */
export function expectEqual(actual, expected, what) {
  if (actual !== expected) throw new Error(`${what} is ${actual}, not ${expected}`);
}
