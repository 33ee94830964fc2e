// The official TypeScript client renames a symbol and approves the commit, on both protocols.
// Usage: workflow.mjs SAMPLE HONE [FLAG...]

import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [sample, command, ...flags] = process.argv.slice(2);

for (const [mode, version] of [["legacy", "2025-11-25"], ["auto", "2026-07-28"]]) {
  const scratch = mkdtempSync(join(tmpdir(), "hone-"));
  const root = join(scratch, "shop");
  cpSync(sample, root, { recursive: true });
  const options = { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode } };
  const client = new Client({ name: "workflow", version: "1" }, options);
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { choice: "commit-once" } }));

  async function call(name, args = {}) {
    const patience = { onprogress() {}, resetTimeoutOnProgress: true };
    const envelope = (await client.callTool({ name, arguments: args }, patience)).structuredContent;
    if (envelope.error?.code === "WorkspaceLoading") return call(name, args);
    assert.ok(envelope.ok, JSON.stringify(envelope));
    return envelope;
  }

  try {
    const settings = ["--operational-mode", "transactional", "--state-directory", join(scratch, "state"), ...flags];
    const args = ["serve", "--workspace", join(root, "Shop.slnx"), ...settings];
    await client.connect(new StdioClientTransport({ command, args }));
    assert.equal(client.getNegotiatedProtocolVersion(), version);
    assert.ok((await client.listTools()).tools.some((tool) => tool.name === "rename-symbol"));

    assert.equal((await call("find-references", { symbol: "Order.Total" })).data.references.total, 5);
    const started = await call("transaction-start");
    const rename = { symbol: "Order.Total", newName: "Subtotal" };
    const staged = await call("rename-symbol", { expectedSnapshot: started.snapshot, ...rename });
    assert.equal((await call("transaction-preview")).data.documents.total, 5);
    await call("transaction-commit", { expectedSnapshot: staged.snapshot });
    assert.match(readFileSync(join(root, "src/Shop.App/Program.cs"), "utf8"), /order\.Subtotal/);
  } finally {
    await client.close();
    rmSync(scratch, { recursive: true });
  }
  console.log(`TypeScript client, ${version}: ok`);
}
