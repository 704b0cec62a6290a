// Stands in for the older navigator.modelContext, which Chromium no longer has, and reports what a page registers.
(() => {
  const report = globalThis.roadtestReport;
  delete globalThis.roadtestReport;
  if (!report || "modelContext" in navigator) return;

  const tools = new Map();
  const publish = () => {
    const describe = ({ name, description, inputSchema, annotations }) => ({ name, description, inputSchema, annotations });
    report(JSON.stringify([...tools.values()].map(describe)));
  };
  const unregisterTool = (name) => tools.delete(name) && publish();
  const registerTool = (tool, options) => {
    tools.set(tool.name, tool);
    options?.signal?.addEventListener("abort", () => unregisterTool(tool.name));
    publish();
    return { unregister: () => unregisterTool(tool.name) };
  };
  const provideContext = (context) => {
    tools.clear();
    for (const tool of context?.tools ?? []) tools.set(tool.name, tool);
    publish();
  };

  const modelContext = Object.assign(new EventTarget(), {
    registerTool,
    unregisterTool,
    provideContext,
    clearContext: () => provideContext(),
  });
  Object.defineProperty(navigator, "modelContext", { value: modelContext, configurable: true });

  // No person is there to approve, so a tool that asks for one is refused.
  const client = { requestUserInteraction: () => Promise.reject(new Error("no user is present")) };
  globalThis[Symbol.for("roadtest.run")] = async (name, input) => tools.get(name).execute(input, client);
})();
