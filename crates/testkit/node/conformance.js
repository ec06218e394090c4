// Runs the conformance suite against a server that wants a token, which the suite cannot send.
// Arguments: the server's URL, its token, the suite's script, and the suite's own options.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";

const [url, token, suite, ...options] = process.argv.slice(2);
const server = new URL(url);

// Adds the token, and puts the server's port where a header names the proxy's.
const proxy = createServer((incoming, outgoing) => {
  const { method, url: path, headers } = incoming;
  for (const name of /** @type {const} */ (["host", "origin"])) {
    headers[name] &&= headers[name].replace(`:${port}`, `:${server.port}`);
  }
  headers.authorization = `Bearer ${token}`;
  const forwarded = request(server, { method, path, headers }, (answer) => {
    outgoing.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
    answer.pipe(outgoing);
  });
  incoming.pipe(forwarded).on("error", () => outgoing.destroy());
  outgoing.on("close", () => forwarded.destroy());
});
await once(proxy.listen(0, "127.0.0.1"), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (proxy.address());

const target = `http://127.0.0.1:${port}${server.pathname}`;
const run = spawn(process.execPath, [suite, "server", "--url", target, ...options], {
  stdio: "inherit",
});
const [code] = await once(run, "exit");
process.exit(code ?? 1);
