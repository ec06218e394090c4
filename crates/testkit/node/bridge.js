// Performs tool requests with the official TypeScript client, on behalf of a Rust test.
// It takes and prints the same as ../python/bridge.py.

import { createInterface } from "node:readline";

import { Client, ProtocolError, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

/**
 * @typedef {{ mode: string } & ({ command: string[] } | { url: string, token: string })} Settings
 * @typedef {{ name: string, arguments: Record<string, unknown> }} Call
 * @typedef {{ id: number, method: string, params: Call }} Request
 */

/** @param {Settings} settings */
function transport(settings) {
  if ("command" in settings) {
    const [command, ...args] = settings.command;
    const env = /** @type {Record<string, string>} */ (process.env);
    return new StdioClientTransport({ command, args, env });
  }
  const headers = { Authorization: `Bearer ${settings.token}` };
  return new StreamableHTTPClientTransport(new URL(settings.url), { requestInit: { headers } });
}

/**
 * Makes one request through the client's own methods.
 * @param {Client} client
 * @param {Request} request
 */
function perform(client, { method, params }) {
  switch (method) {
    case "tools/list":
      return client.listTools();
    case "tools/call":
      return client.callTool(params);
    default:
      throw new Error(`the bridge cannot perform ${method}`);
  }
}

/**
 * @param {Client} client
 * @param {Request} request
 */
async function reply(client, request) {
  try {
    return { id: request.id, result: await perform(client, request) };
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    return { id: request.id, error: { code: error.code, message: error.message } };
  }
}

/** @type {Settings} */
const settings = JSON.parse(process.argv[2]);
const mode = settings.mode === "legacy" ? "legacy" : { pin: settings.mode };
const client = new Client({ name: "bridge", version: "1" }, { versionNegotiation: { mode } });
await client.connect(transport(settings));

const printed = [];
for await (const line of createInterface({ input: process.stdin })) {
  printed.push(reply(client, JSON.parse(line)).then((sent) => console.log(JSON.stringify(sent))));
}
await Promise.all(printed);
await client.close();
