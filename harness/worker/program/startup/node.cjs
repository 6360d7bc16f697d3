// @ts-check
// Node loads this before a swept program's first line, to move its clock and its timers.
"use strict";

// A shorter timer is a tick, and is left to run.
const LONG_MS = 1000;

/**
 * @typedef {object} Timer
 * @property {number} _idleStart
 * @property {number} _idleTimeout
 * @property {number | null} _repeat
 * @property {boolean} _destroyed
 * @property {() => void} refresh
 */

/** Answers the sweep as `sitecustomize/timers.py` does. @param {string} folder */
function serveTimers(folder) {
  /** The time that had been skipped when each timer was set. @type {Map<Timer, number>} */
  const timers = new Map();
  let skipped = 0;
  /** @param {Timer} timer */
  const due = (timer) => timer._idleStart + timer._idleTimeout + (timers.get(timer) ?? 0);
  require("node:async_hooks")
    .createHook({
      init(_id, type, _trigger, resource) {
        if (type === "Timeout") timers.set(/** @type {Timer} */ (resource), skipped);
      },
    })
    .enable();

  /** @returns {string} */
  function skip() {
    const [next] = [...timers.keys()]
      .filter((timer) => !timer._destroyed && !timer._repeat && timer._idleTimeout >= LONG_MS)
      .sort((a, b) => due(a) - due(b));
    if (!next) return "none";
    const duration = next._idleTimeout;
    skipped = Math.max(skipped, due(next) - performance.now());
    timers.delete(next);
    next._idleTimeout = 1;
    next.refresh();
    next._idleTimeout = duration;
    return "skipped";
  }

  require("node:net")
    .createServer((sweep) => sweep.on("error", () => {}).once("data", () => sweep.end(skip())))
    .on("error", () => {})
    .listen({ path: `${folder}/${process.pid}`, exclusive: true })
    .unref();
}

/** @param {number} milliseconds */
function shiftClock(milliseconds) {
  const real = Date.now;
  const now = () => real() + milliseconds;
  Date.now = now;
  globalThis.Date = new Proxy(Date, {
    apply: (target) => new target(now()).toString(),
    construct: (target, given, kind) =>
      Reflect.construct(target, given.length ? given : [now()], kind),
  });
  Date.prototype.constructor = Date;
  // Given no date, these read the clock themselves.
  const formats = Intl.DateTimeFormat.prototype;
  const { formatToParts } = formats;
  const format = Object.getOwnPropertyDescriptor(formats, "format")?.get;
  formats.formatToParts = function (date) {
    return formatToParts.call(this, date ?? now());
  };
  Object.defineProperty(formats, "format", {
    get() {
      return (/** @type {Date | number | undefined} */ date) => format?.call(this)(date ?? now());
    },
  });
}

/** As `sitecustomize/children.py` does. @param {string[]} names */
function handOn(names) {
  const ours = names.filter((name) => name in process.env).map((n) => `${n}=${process.env[n]}`);
  /** @type {{ spawn(options: { envPairs?: string[] }): unknown }} */
  const child = Object(require("node:child_process").ChildProcess.prototype);
  const { spawn } = child;
  child.spawn = function (options) {
    const given = options.envPairs ?? [];
    const has = new Set(given.map((pair) => pair.split("=")[0]));
    const more = [...ours, `PYTHONPATH=${__dirname}`].filter(
      (pair) => !has.has(pair.split("=")[0]),
    );
    return spawn.call(this, { ...options, envPairs: [...given, ...more] });
  };
}

const { RESUME_SWEEP_HAND_ON, RESUME_SWEEP_TIMERS, RESUME_SWEEP_SHIFT } = process.env;
if (RESUME_SWEEP_HAND_ON) handOn(RESUME_SWEEP_HAND_ON.split(" "));
if (RESUME_SWEEP_TIMERS) serveTimers(RESUME_SWEEP_TIMERS);
if (RESUME_SWEEP_SHIFT) shiftClock(Number(RESUME_SWEEP_SHIFT) * 1000);
