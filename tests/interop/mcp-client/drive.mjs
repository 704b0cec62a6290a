// Drives the sample product through `roadtest agent` with the official TypeScript MCP client.
// Usage: node drive.mjs PACKAGES stdio COMMAND ARGUMENT...   or   node drive.mjs PACKAGES http URL TOKEN
import { createRequire } from "node:module";

const [packages, transportName, ...rest] = process.argv.slice(2);
const load = createRequire(`${packages}/`);
const { Client, StreamableHTTPClientTransport } = load("@modelcontextprotocol/client");
const { StdioClientTransport } = load("@modelcontextprotocol/client/stdio");

const client = new Client({ name: "interop", version: "1" });
await client.connect(
  transportName === "stdio"
    ? new StdioClientTransport({ command: rest[0], args: rest.slice(1), env: process.env })
    : new StreamableHTTPClientTransport(new URL(rest[0]), {
        requestInit: { headers: { Authorization: `Bearer ${rest[1]}` } },
      }),
);
// With the list in hand, the client checks each result against its output schema.
await client.listTools();

async function use(name, args = {}) {
  const result = await client.callTool({ name, arguments: args });
  if (result.isError || result.structuredContent.worked === false) {
    throw new Error(`${name} failed: ${JSON.stringify(result.content)}`);
  }
  return result.structuredContent;
}
const post = (url, intent, json, headers) => use("send_request", { method: "POST", url, intent, json, headers });
const bearer = (secret) => ({ Authorization: `Bearer ${secret}` });

const { account, label: keyName } = await use("list_goals");
const { email, password } = account;
const { passages } = await use("search_docs", { query: "sign up" });
await use("read_page", { url: passages[0].url });
await post("/v1/signup", "sign_up", { email, password });
const { codes } = await use("read_inbox");
await post("/v1/verify", "confirm", { email, code: codes[0] });
const session = await post("/v1/login", "sign_in", { email, password });
const key = await post("/v1/keys", "make_key", { name: keyName }, bearer(session.body.access_token));
const proof = await use("send_request", { url: "/v1/notebooks", headers: bearer(key.body.key) });
await use("claim_goal", { goal: "get-in", read: proof.call });

const { goals, label } = await use("list_goals");
const notebook = await post("/v1/notebooks", "create", { name: label });
const notebookRead = await use("send_request", { url: `/v1/notebooks/${notebook.id}` });
await use("claim_goal", { goal: goals[0].name, create: notebook.call, read: notebookRead.call });
const note = await use("call_tool", { name: "create_note", arguments: { notebook_id: notebook.id, title: label } });
const noteRead = await use("call_tool", { name: "get_note", arguments: { note_id: note.id } });
await use("claim_goal", { goal: goals[0].name, create: note.call, read: noteRead.call });

let results;
do results = await use("finish_drive");
while (!results.finished);
console.log(JSON.stringify(results));
await client.close();
