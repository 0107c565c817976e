// The delay runtime for JavaScript and TypeScript. It is appended to each injected file as one
// line, without the lines that start with a comment: so end every statement with a semicolon.
// Function declarations are hoisted, so it needs no import, and works in any module system.

/** @typedef {(value: unknown) => unknown} Stretch */
/** @typedef {(ms: number, id: number, kind?: string) => Stretch} Runtime */

// `await f()` becomes `await __jostle(ms, id)(f())`, which runs before and after the operand.
/** @type {Runtime} */
// eslint-disable-next-line no-unused-vars
function __jostle(ms, id, kind) {
  const shared = /** @type {Record<symbol, Runtime>} */ (/** @type {unknown} */ (globalThis));
  const key = Symbol.for("jostle.delays");
  shared[key] = shared[key] || __jostleStart(0, 50);
  return shared[key](ms, id, kind);
}

/** @type {(least: number, most: number) => Runtime} */
function __jostleStart(least, most) {
  // A turn is one unbroken run of microtasks. It is over after this many without injected code.
  const QUIET_TICKS = 16;
  // After this many, the next await is taken for other work, such as the next test.
  const GAP_TICKS = 5;
  // A hot loop is left alone after this many extra ticks in one turn.
  const TICK_BUDGET = 4000;
  // Past this many pending timers and requests, listing them at each await costs too much.
  const CROWD = 200;
  const RESERVE_MS = 12 * most;
  const IO = /^(TCP|UDP|FSReq|GetAddr|GetName|Query|Process|Connect)/;

  // `late` is how far one line of work has been put back, and `total` the same across its forks.
  // `work` counts its open calls, and `rested` says that they fell to none in this turn.
  /** @typedef {{late: number, total: number, work: {open: number}, rested: boolean, idle: number,
   *   ticks: number, over: boolean, resources: number, io: boolean, decided: boolean,
   *   held: Hold | undefined}} Turn */
  /** @typedef {{waiting: (() => void)[], released: boolean}} Hold */
  /** @typedef {{open: number, rank: number, due: number, held?: Hold}} Site */
  /** @typedef {{ms: number, site: Site, rank: number, from: Turn, work: {open: number},
   *   outside: boolean, done: boolean}} Call */
  /** @typedef {NodeJS.Timeout & {_onTimeout: Function | null, _idleTimeout: number,
   *   _repeat: number | null}} Timer */

  /** @type {Map<number, Site>} */
  const sites = new Map();
  /** @type {Map<number, (() => void)[]>} */
  const dueAt = new Map();
  /** @type {WeakMap<object, Promise<unknown>>} */
  const standIns = new WeakMap();
  /** @type {Turn | undefined} */
  let turn;
  /** @type {Hold | undefined} */
  let iteratorHold;
  /** @type {unknown} */
  let realTimer;
  /** @type {unknown} */
  let lastTest;
  let tick = 0;
  let reserve = RESERVE_MS;
  let refilled = Date.now();

  const clockIsFake = () => {
    const timer = setTimeout;
    const marked = "clock" in timer || "_isMockFunction" in timer || /^bound /.test(timer.name);
    realTimer = realTimer || (marked ? undefined : timer);
    return timer !== realTimer;
  };

  // Only Node lists what is pending. Elsewhere all that outlasts its turn counts as I/O.
  const host = globalThis.process;
  const canList = Boolean(host && host.getActiveResourcesInfo);
  const pending = () =>
    canList ? host.getActiveResourcesInfo().filter((name) => name !== "Immediate") : [];

  const reached = canList && host.env.JOSTLE_DELAYS_REACHED;
  try {
    if (reached) host.getBuiltinModule("fs").writeFileSync(reached, "");
  } catch {
    // The tests may have replaced the file system, or Node may be too old.
  }

  // Newer releases of Node also show what an operand starts in this turn, directly or by way of
  // its promises.
  /** @type {{id: number, timer: Timer | undefined, owner: Call | undefined}[]} */
  const started = [];
  /** @type {Map<number, Call>} */
  const owners = new Map();
  const hooks = canList && host.getBuiltinModule && host.getBuiltinModule("async_hooks");
  /** @type {(id: number, type: string, cause: number, resource: object) => void} */
  const init = (id, type, cause, resource) => {
    const owner = hooks ? owners.get(hooks.executionAsyncId()) : undefined;
    const timer = type === "Timeout" ? /** @type {Timer} */ (resource) : undefined;
    if (owner) owners.set(id, owner);
    started.push({ id, timer, owner });
  };
  const watcher = hooks ? hooks.createHook({ init }) : undefined;

  const stopWatching = () => {
    if (watcher) watcher.disable();
    started.splice(0).forEach(({ timer, owner }) => timer && owner && postpone(timer, owner));
    owners.clear();
  };

  /** @param {Turn} ended */
  const finish = (ended) => {
    const left = pending();
    ended.over = true;
    ended.io = !canList || left.some((name) => IO.test(name));
    // Starting two things from rest opens a race, which gets a fresh allowance.
    if (ended.rested && (!canList || left.length - ended.resources >= 2)) ended.late = 0;
    stopWatching();
    turn = undefined;
  };

  /** @param {Turn} own */
  const spin = (own) => {
    const due = dueAt.get(++tick) || [];
    own.idle = dueAt.size > 0 ? 0 : own.idle + 1;
    dueAt.delete(tick);
    due.forEach((resume) => resume());
    if (own.idle > QUIET_TICKS) finish(own);
    else Promise.resolve(own).then(spin);
  };

  const currentTurn = () => {
    if (!turn) {
      const flags = { over: false, rested: false, io: false, decided: false, held: undefined };
      const counts = { late: 0, total: 0, idle: 0, ticks: 0, resources: pending().length };
      turn = Object.assign({ work: { open: 0 } }, flags, counts);
      Promise.resolve(turn).then(spin);
    }
    turn.idle = 0;
    return turn;
  };

  // The same count for every call of a site, so that those calls keep their order.
  /** @type {(ms: number, site: Site, resume: () => void) => void} */
  const afterTicks = (ms, site, resume) => {
    const now = currentTurn();
    const count = now.ticks < TICK_BUDGET ? Math.ceil(ms) : 0;
    now.ticks += count + 1;
    site.due = Math.max(site.due, tick + count);
    if (site.due === tick) return resume();
    const others = dueAt.get(site.due);
    if (others) others.push(resume);
    else dueAt.set(site.due, [resume]);
  };

  // Cuts a delay to what the caps leave. A number that was edited past the range is obeyed.
  /** @type {(ms: number, room: number) => number} */
  const afford = (ms, room) => {
    if (ms > most) return ms;
    const now = Date.now();
    // jostle's plugins name the running test here, and each test gets a full reserve.
    const test = Reflect.get(globalThis, Symbol.for("jostle.test"));
    const refill = test === lastTest ? Math.max(0, now - refilled) / 3 : RESERVE_MS;
    reserve = Math.min(RESERVE_MS, reserve + refill);
    lastTest = test;
    refilled = now;
    const granted = Math.min(ms, room, 4 * most - currentTurn().total);
    if (granted < 1 || reserve < most) return 0;
    reserve -= granted;
    return granted;
  };

  // Carries a line of work into the present turn, `ms` later than it was.
  /** @type {(from: Turn, ms: number) => Turn} */
  const carry = (from, ms) => {
    const now = currentTurn();
    now.late = Math.max(now.late, from.late + ms);
    now.total = Math.max(now.total, from.total + ms);
    now.work = from.work;
    return now;
  };

  /** @type {(ms: number) => Hold} */
  const hold = (ms) => {
    const before = currentTurn();
    /** @type {Hold} */
    const held = { waiting: [], released: false };
    const release = () => {
      const after = carry(before, ms);
      after.rested = before.rested;
      after.decided = held.released = true;
      held.waiting.forEach((resume) => resume());
    };
    const count = started.length;
    setTimeout(() => Promise.resolve().then(release), ms);
    started.length = count;
    return held;
  };

  // Calls that overlap wait for different times. Mostly the first is slow and the second fast.
  /** @param {Call} call */
  const share = ({ ms, site, rank }) => {
    const chance = Math.abs(Math.sin((ms + 1) * 78.233 + rank * 12.9898) * 43758.5453) % 1;
    const slow = rank < 2 ? (rank === 0) !== (ms % 4 === 3) : chance > 0.5;
    return slow || site.rank === 0 ? ms : Math.min(ms, least + (chance * (ms - least)) / 4);
  };

  // Delays do not add up: work is never later than the largest number that it has met.
  /** @param {Call} call */
  const delayOf = (call) => afford(share(call), call.ms - carry(call.from, 0).late);

  // The truest delay is a timer that fires late, since all that depends on it moves with it.
  /** @type {(timer: Timer, call: Call) => void} */
  const postpone = (timer, call) => {
    const action = timer._onTimeout;
    const usual = timer._idleTimeout;
    let extra = 0;
    if (!action || timer._repeat || call.done) return;
    call.outside = true;
    timer._onTimeout = (/** @type {unknown[]} */ ...values) => {
      // This timer still counts as pending, and is no part of what the turn goes on to start.
      if (!turn) currentTurn().resources--;
      if (call.outside && !call.done && !clockIsFake()) {
        call.outside = false;
        extra = delayOf(call);
        timer._idleTimeout = extra || usual;
        if (extra) return timer.refresh();
      }
      timer._onTimeout = action;
      timer._idleTimeout = usual;
      if (!call.done) (call.from = carry(call.from, extra)).decided = true;
      return action.apply(timer, values);
    };
  };

  // One outside event gets one real delay, and all that it settles is released in order.
  /** @type {(call: Call, result: unknown, resume: () => void) => void} */
  const settle = (call, result, resume) => {
    const { site, from } = call;
    site.open--;
    call.work.open--;
    call.done = true;
    if (clockIsFake()) return resume();
    const now = carry(from, 0);
    now.rested = now.rested || call.work.open === 0;
    const iterated = typeof result === "object" && result && "done" in result && "value" in result;
    const outside = from.over && (call.outside || from.io);
    const ahead = iterated ? iteratorHold : outside ? undefined : site.held;
    if (!now.held && from.over && ahead && !ahead.released) now.held = ahead;
    if (outside && !now.held && !now.decided) {
      const ms = delayOf(call);
      now.decided = true;
      now.held = ms > 0 ? hold(ms) : undefined;
    }
    if (!now.held || now.held.released) return afterTicks(call.ms, site, resume);
    site.held = now.held;
    if (iterated) iteratorHold = now.held;
    now.held.waiting.push(resume);
  };

  // Sends later reactions to `promise` through its stand-in, so that they cannot overtake ours.
  // `await` skips `then` unless the constructor differs.
  /** @type {(promise: object, standIn: Promise<unknown>) => () => void} */
  const divert = (promise, standIn) => {
    const then = standIn.then.bind(standIn);
    Reflect.defineProperty(promise, "then", { value: then, configurable: true, writable: true });
    Reflect.defineProperty(promise, "constructor", { value: Object, configurable: true });
    standIns.set(promise, standIn);
    return () => {
      Reflect.deleteProperty(promise, "then");
      Reflect.deleteProperty(promise, "constructor");
      standIns.delete(promise);
    };
  };

  /** @type {(promise: Promise<unknown>, call: Call) => Promise<unknown>} */
  const stretch = (promise, call) => {
    const standIn = new Promise((resolve, reject) => {
      /** @type {(end: (result: unknown) => void) => (result: unknown) => void} */
      const later = (end) => (result) =>
        settle(call, result, () => {
          end(result);
          undo();
        });
      promise.then(later(resolve), later(reject));
    });
    const undo = divert(promise, standIn);
    return standIn;
  };

  /** @type {(ms: number, site: Site) => Promise<void>} */
  const pause = (ms, site) =>
    new Promise((resume) => {
      const granted = afford(ms, most);
      if (granted > 0) hold(granted).waiting.push(resume);
      else afterTicks(ms, site, resume);
    });

  /** @type {(value: unknown) => value is Promise<unknown>} */
  const isThenable = (value) => typeof Object(value).then === "function";

  // By name, since Node's own promises come from another realm under Jest.
  /** @param {Promise<unknown>} promise */
  const isPlain = (promise) =>
    promise.constructor &&
    promise.constructor.name === "Promise" &&
    Object.prototype.toString.call(promise) === "[object Promise]" &&
    Object.getOwnPropertyNames(promise).length === 0;

  /** @type {Stretch} */
  const untouched = (value) => value;

  return (ms, id, kind) => {
    if (ms < 0 || clockIsFake()) return untouched;
    if (turn && turn.idle > GAP_TICKS)
      Object.assign(turn, { late: 0, total: 0, ticks: 0, work: { open: 0 } });
    const entered = currentTurn();
    if (entered.ticks >= TICK_BUDGET && dueAt.size === 0) {
      if (started.length > 0) stopWatching();
      return untouched;
    }
    const site = sites.get(id) || { open: 0, rank: 0, due: 0 };
    sites.set(id, site);
    if (kind === "pause") return () => pause(ms, site);
    const before = entered.resources > CROWD ? Infinity : pending().length;
    if (before > CROWD) entered.resources = before;
    const [firstStarted, firstTick] = [started.length, tick];
    if (watcher) watcher.enable();

    return (value) => {
      if (!isThenable(value)) return value;
      if (standIns.has(value)) return kind === "kept" ? value : standIns.get(value);
      // A promise that is kept in a variable may be used for more than awaiting.
      if (kind === "kept" && !isPlain(value)) return value;
      // What starts no timer or request is settled by other code, at a moment of its choosing.
      const outside = before <= CROWD && pending().length > before;
      site.rank = site.open++ > 0 ? site.rank + 1 : 0;
      const from = currentTurn();
      const call = { ms, site, rank: site.rank, from, work: from.work, outside, done: false };
      from.work.open++;
      (tick === firstTick ? started.splice(firstStarted) : []).forEach((one) => {
        owners.set(one.id, call);
        if (one.timer) postpone(one.timer, call);
      });
      return stretch(isPlain(value) ? value : Promise.resolve(value), call);
    };
  };
}
