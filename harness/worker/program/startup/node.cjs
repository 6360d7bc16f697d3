// @ts-check
// Node loads this before a swept program's first line, in runs that move its clock or timers.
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
  /** @type {Set<Timer>} */
  const timers = new Set();
  require("node:async_hooks")
    .createHook({
      init(_id, type, _trigger, resource) {
        if (type === "Timeout") timers.add(/** @type {Timer} */ (resource));
      },
    })
    .enable();

  /** @returns {string} */
  function skip() {
    const [next] = [...timers]
      .filter((timer) => !timer._destroyed && !timer._repeat && timer._idleTimeout > LONG_MS)
      .sort((a, b) => a._idleStart + a._idleTimeout - (b._idleStart + b._idleTimeout));
    if (!next) return "none";
    const duration = next._idleTimeout;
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
}

const { RESUME_SWEEP_TIMERS, RESUME_SWEEP_SHIFT } = process.env;
if (RESUME_SWEEP_TIMERS) serveTimers(RESUME_SWEEP_TIMERS);
if (RESUME_SWEEP_SHIFT) shiftClock(Number(RESUME_SWEEP_SHIFT) * 1000);
