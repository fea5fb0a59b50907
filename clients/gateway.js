import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const binary = process.env.DOMPET_TEST_BINARY ?? fileURLToPath(new URL("../bin/dompet", import.meta.url));
const secret = randomBytes(32).toString("hex");

export function token(subject, ...flags) {
  const env = { DOMPET_JWT_SECRET: secret };
  return execFileSync(binary, ["token", "--sub", subject, ...flags], { env, encoding: "utf8" }).trim();
}

export const bearer = (subject, ...flags) => ({ Authorization: `Bearer ${token(subject, ...flags)}` });

/** A folder that lasts as long as the test. */
export function folder(t) {
  const path = mkdtempSync(join(tmpdir(), "dompet-"));
  t.after(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

export async function until(condition) {
  for (const deadline = Date.now() + 60_000; !(await condition()); await sleep(20)) {
    assert.ok(Date.now() < deadline, `still waiting for ${condition}`);
  }
}

/** One `dompet serve` that ends with the test. It keeps its address across restarts. */
export class Gateway {
  static async start(t, store = join(folder(t), "dompet.db")) {
    const gateway = Object.assign(new Gateway(), { store, address: "127.0.0.1:0" });
    t.after(() => gateway.process.kill("SIGKILL"));
    await gateway.start();
    return gateway;
  }

  get url() {
    return `http://${this.address}/graphql`;
  }

  async start() {
    const env = { DOMPET_JWT_SECRET: secret, DOMPET_STORE: this.store, DOMPET_LISTEN: this.address };
    this.process = spawn(binary, ["serve"], { env, stdio: ["ignore", "inherit", "pipe"] });
    this.address = await new Promise((resolve, reject) => {
      this.process.once("error", reject).once("exit", (code) => reject(new Error(`dompet exited with ${code}`)));
      createInterface(this.process.stderr).on("line", (line) => {
        if (line.includes('"msg":"serving"')) resolve(JSON.parse(line).address);
        else if (!line.includes('"level":"INFO"')) console.error(line);
      });
    });
  }

  /** Resolves to the exit code. */
  async stop(signal) {
    this.process.kill(signal);
    const [code] = await once(this.process, "exit");
    return code;
  }

  async run(headers, query, variables) {
    const response = await fetch(this.url, {
      method: "POST",
      headers: { ...headers, "Content-Type": "application/json", Connection: "close" },
      body: JSON.stringify({ query, variables }),
    });
    const { data, errors } = await response.json();
    assert.equal(errors, undefined);
    return data;
  }

  /** Resolves to the wallet's id. */
  async deposit(owner, amount) {
    const { deposit } = await this.run(
      bearer("bank", "--role", "write"),
      "mutation ($input: DepositInput!) { deposit(input: $input) { wallets { id } error { message } } }",
      { input: { idempotencyKey: randomUUID(), to: { owner }, asset: "USD", amount } },
    );
    assert.equal(deposit.error, null);
    return deposit.wallets[0].id;
  }
}
