// Keeps track of the work that a page has put off, so that the drive need not wait for a page that has none.
(() => {
  // The drive does not wait for a longer timer in any case.
  const LONGEST = 7500;
  const MARGIN = 50;
  let busyUntil = 0;

  const watch = (name, delayOf) => {
    const note = (values) => (busyUntil = Math.max(busyUntil, performance.now() + delayOf(values) + MARGIN));
    globalThis[name] = new Proxy(globalThis[name], {
      apply: (target, self, values) => (note(values), Reflect.apply(target, self, values)),
      construct: (target, values, kind) => (note(values), Reflect.construct(target, values, kind)),
    });
  };
  const delay = (values) => Number(values[1]) || 0;
  watch("setTimeout", (values) => (delay(values) > LONGEST ? -Infinity : delay(values)));
  watch("setInterval", (values) => (delay(values) > LONGEST ? -Infinity : Infinity));
  watch("requestAnimationFrame", () => 100);
  watch("requestIdleCallback", () => LONGEST);
  for (const name of ["Worker", "WebSocket", "EventSource", "MessageChannel"]) watch(name, () => Infinity);

  // The drive's own scripts are in another world, and share only the document with this one.
  document.addEventListener("roadtest-idle", (question) => {
    if (performance.now() > busyUntil && window.length === 0) question.preventDefault();
  });
})();
