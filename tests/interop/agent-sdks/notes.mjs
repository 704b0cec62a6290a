// One small notes server, built with either generation of the TypeScript SDK, and an A2A agent.
// Usage: node notes.mjs sdk1|sdk1-stdio|sdk2|sdk2-modern-only|a2a. Except on stdio, it prints its origin.
import express from "express";
import { z } from "zod";

const kind = process.argv.at(-1);
const notes = new Map();
let made = 0;

function withTools(server, object) {
  const note = { id: z.string(), text: z.string() };
  const byId = { note_id: z.string().describe("The id that create_note returned.") };
  const find = (id) => {
    if (!notes.has(id)) throw new Error("No note has that note_id.");
    return notes.get(id);
  };
  const add = (name, description, input, output, annotations, run) =>
    server.registerTool(name, { description, inputSchema: object(input), outputSchema: object(output), annotations }, (args) => {
      const data = run(args);
      return { structuredContent: data, content: [{ type: "text", text: JSON.stringify(data) }] };
    });

  const writes = { readOnlyHint: false, destructiveHint: false, idempotentHint: false };
  const text = { text: z.string().describe("What the note says.") };
  add("create_note", "Creates a note with this text. Use it when there is something to keep.", text, note, writes, (args) => {
    const id = `n${++made}`;
    return notes.set(id, { id, text: args.text }).get(id);
  });
  const paging = { limit: z.number().optional().describe("How many."), cursor: z.string().optional().describe("Where to go on.") };
  add("list_notes", "Lists the notes, up to limit. Use it when you need an id.", paging, { notes: z.array(z.object(note)) }, { readOnlyHint: true }, (args) => ({
    notes: [...notes.values()].slice(Number(args.cursor ?? 0)).slice(0, args.limit),
  }));
  // The header is checked by the current revision, and ignored before it.
  const mirrored = { note_id: byId.note_id.meta({ "x-mcp-header": "Note", description: "The note's id." }) };
  add("get_note", "Returns the note with this note_id. Use it when you know the id.", mirrored, note, { readOnlyHint: true }, (args) =>
    find(args.note_id),
  );
  add("delete_note", "Deletes the note with this note_id. Use it when it is stale.", byId, note, { ...writes, destructiveHint: true }, (args) => {
    const gone = find(args.note_id);
    notes.delete(gone.id);
    return gone;
  });
  return server;
}

async function firstGeneration() {
  const { McpServer } = await import("@modelcontextprotocol/sdk/server/mcp.js");
  return withTools(new McpServer({ name: "notes", version: "1" }), (shape) => shape);
}

const routes = {
  async sdk1(app) {
    const { StreamableHTTPServerTransport } = await import("@modelcontextprotocol/sdk/server/streamableHttp.js");
    const sessions = new Map();
    app.all("/mcp", express.json(), async (request, response) => {
      let transport = sessions.get(request.get("mcp-session-id"));
      if (!transport) {
        transport = new StreamableHTTPServerTransport({
          sessionIdGenerator: () => crypto.randomUUID(),
          onsessioninitialized: (id) => sessions.set(id, transport),
        });
        await (await firstGeneration()).connect(transport);
      }
      await transport.handleRequest(request, response, request.body);
    });
  },

  async sdk2(app, origin, options) {
    const { McpServer, createMcpHandler } = await import("@modelcontextprotocol/server");
    const handler = createMcpHandler(() => withTools(new McpServer({ name: "notes", version: "2" }), z.object), options);
    app.post("/mcp", express.raw({ type: "*/*" }), async ({ method, headers, body }, response) => {
      const answer = await handler.fetch(new Request(`${origin}/mcp`, { method, headers, body }));
      response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
    });
  },

  "sdk2-modern-only": (app, origin) => routes.sdk2(app, origin, { legacy: "reject" }),

  async a2a(app, origin) {
    const { DefaultRequestHandler, InMemoryTaskStore } = await import("@a2a-js/sdk/server");
    const { UserBuilder, agentCardHandler, jsonRpcHandler, restHandler } = await import("@a2a-js/sdk/server/express");
    const { AgentCard } = await import("@a2a-js/sdk");
    const card = AgentCard.fromJSON({
      name: "Notes agent",
      description: "Keeps notes",
      version: "1.0.0",
      supportedInterfaces: [
        { url: `${origin}/rpc`, protocolBinding: "JSONRPC", protocolVersion: "1.0" },
        { url: `${origin}/rest`, protocolBinding: "HTTP+JSON", protocolVersion: "1.0" },
      ],
      capabilities: { streaming: false },
      defaultInputModes: ["text/plain"],
      defaultOutputModes: ["text/plain"],
      securitySchemes: { key: { httpAuthSecurityScheme: { scheme: "Bearer" } } },
      skills: [{ id: "keep", name: "Keep", description: "Keeps a note", tags: ["notes"], examples: ["Keep this"] }],
    });
    // The drive's probe must never reach the agent itself.
    const executor = { execute: () => process.exit(1), cancelTask: () => process.exit(1) };
    const options = {
      requestHandler: new DefaultRequestHandler(card, new InMemoryTaskStore(), executor),
      userBuilder: UserBuilder.noAuthentication,
    };
    app.use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: options.requestHandler }));
    app.use("/rpc", jsonRpcHandler(options));
    app.use("/rest", restHandler(options));
  },
};

if (kind === "sdk1-stdio") {
  const { StdioServerTransport } = await import("@modelcontextprotocol/sdk/server/stdio.js");
  await (await firstGeneration()).connect(new StdioServerTransport());
} else {
  const app = express();
  const listener = app.listen(0, "127.0.0.1", async () => {
    const origin = `http://127.0.0.1:${listener.address().port}`;
    await routes[kind](app, origin);
    console.log(origin);
  });
}
