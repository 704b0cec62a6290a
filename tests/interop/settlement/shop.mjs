// A pay-per-call API built from the official x402 and MPP packages, which settles on a local chain.
// The facilitator is always our own: the packages' default is a public host.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

import { x402Facilitator } from "@x402/core/facilitator";
import { HTTPFacilitatorClient } from "@x402/core/server";
import { toFacilitatorEvmSigner } from "@x402/evm";
import { registerExactEvmScheme } from "@x402/evm/exact/facilitator";
import { ExactEvmScheme } from "@x402/evm/exact/server";
import { paymentMiddleware, x402ResourceServer } from "@x402/express";
import express from "express";
import { evm, Mppx } from "mppx/express";
import solc from "solc";
import { createWalletClient, http, publicActions } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { foundry } from "viem/chains";

const NETWORK = "eip155:31337";
const DOMAIN = { name: "TestUSD", version: "2" };
const newAccount = () => privateKeyToAccount(generatePrivateKey());

async function startChain() {
  const anvil = spawn(process.env.ANVIL, ["--host", "127.0.0.1", "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => anvil.kill());
  process.on("SIGTERM", () => process.exit());
  const lines = createInterface(anvil.stdout);
  const address = await new Promise((found) => lines.on("line", (line) => line.startsWith("Listening on ") && found(line.slice(13))));
  const options = { account: newAccount(), chain: foundry, transport: http(`http://${address}`), pollingInterval: 50 };
  const chain = createWalletClient(options).extend(publicActions);
  await chain.request({ method: "anvil_setBalance", params: [chain.account.address, "0xffffffffffffffffff"] });
  return chain;
}

async function deployToken(chain, holder) {
  const sources = { "Token.sol": { content: readFileSync(process.env.TOKEN_SOURCE, "utf8") } };
  const settings = { viaIR: true, optimizer: { enabled: true }, outputSelection: { "*": { "*": ["abi", "evm.bytecode"] } } };
  const output = JSON.parse(solc.compile(JSON.stringify({ language: "Solidity", sources, settings })));
  const { abi, evm: code } = output.contracts["Token.sol"].Token;
  const hash = await chain.deployContract({ abi, bytecode: `0x${code.bytecode.object}`, args: [holder, 1_000_000n] });
  return { abi, address: (await chain.waitForTransactionReceipt({ hash })).contractAddress };
}

async function listen(app, port) {
  const server = app.listen(port, "127.0.0.1");
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

function facilitatorApp(chain) {
  const facilitator = new x402Facilitator();
  const signer = toFacilitatorEvmSigner({ ...chain, address: chain.account.address });
  registerExactEvmScheme(facilitator, { signer, networks: NETWORK });
  const step = (name) => async ({ body }, answer) =>
    answer.json(await facilitator[name](body.paymentPayload, body.paymentRequirements));
  return express()
    .use(express.json())
    .get("/supported", (_, answer) => answer.json(facilitator.getSupported()))
    .post("/verify", step("verify"))
    .post("/settle", step("settle"));
}

function spec(token) {
  const paid = (operationId, amount) => ({
    get: {
      operationId,
      "x-payment-info": { intent: "charge", method: "evm", amount, currency: token },
      responses: { 200: { description: "The readings" }, 402: { description: "Pay first" } },
    },
  });
  const paths = { "/v1/winds": paid("listWinds", "10000"), "/v1/tides": paid("listTides", "20000") };
  return { openapi: "3.1.0", info: { title: "Harbor readings", version: "1" }, paths };
}

const chain = await startChain();
const payer = privateKeyToAccount(process.env.PAYER_KEY).address;
const token = await deployToken(chain, payer);
const facilitator = await listen(facilitatorApp(chain), 0);
const holders = { payer, x402: newAccount().address, mpp: newAccount().address };

const x402 = new x402ResourceServer(new HTTPFacilitatorClient({ url: facilitator })).register(NETWORK, new ExactEvmScheme());
const price = { amount: "10000", asset: token.address, extra: DOMAIN };
const charge = evm.charge({
  currency: token.address,
  chainId: foundry.id,
  decimals: 6,
  authorization: DOMAIN,
  recipient: holders.mpp,
  x402: { facilitator },
});
const mppx = Mppx.create({ methods: [charge], realm: "harbor.example", secretKey: randomBytes(32).toString("hex") });
const readings = (_, answer) => answer.json({ data: [{ id: "north-pier", level: 3 }] });

const shop = express()
  .get("/", (_, answer) => answer.send('<h1>Harbor readings</h1><a href="/openapi.json">OpenAPI</a>'))
  .get("/openapi.json", (_, answer) => answer.json(spec(token.address)))
  .use(paymentMiddleware({ "GET /v1/winds": { accepts: { scheme: "exact", network: NETWORK, payTo: holders.x402, price } } }, x402))
  .get("/v1/winds", readings)
  .get("/v1/tides", mppx.charge({ amount: "0.02" }), readings)
  // For the test, and linked from nowhere.
  .get("/_chain", async (_, answer) => {
    const balances = {};
    for (const [name, holder] of Object.entries(holders)) {
      balances[name] = Number(await chain.readContract({ ...token, functionName: "balanceOf", args: [holder] }));
    }
    answer.json({ token: token.address, balances });
  });
console.log(await listen(shop, Number(process.argv[2])));
