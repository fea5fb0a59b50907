import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, vi } from "vitest";

const BINARY = resolve(import.meta.dirname, "../../bin/dompet");

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A real gateway on a fresh SQLite file, and a real Chromium, for the tests of one file. */
export function useGateway(...flags) {
  let directory, env, server, browser;

  const gateway = {
    url: "",
    output: "",

    async start() {
      server = spawn(BINARY, ["serve", ...flags], { cwd: directory, env });
      for (const stream of [server.stdout, server.stderr]) stream.on("data", (text) => (gateway.output += text));
      const ready = async () => (await fetch(`${gateway.url}/readyz`).catch(() => null))?.ok;
      await vi.waitFor(async () => expect(await ready(), gateway.output).toBe(true), 60_000);
    },

    async stop() {
      if (server?.kill("SIGKILL")) await once(server, "exit");
    },

    token: (subject, role, ttl = "1h") =>
      execFileSync(BINARY, ["token", "--sub", subject, "--ttl", ttl, ...(role ? ["--role", role] : [])], {
        env,
        encoding: "utf8",
      }).trim(),

    /** Runs an operation as an admin, and returns its one field. */
    async run(query, variables) {
      const response = await fetch(`${gateway.url}/graphql`, {
        method: "POST",
        headers: { "Content-Type": "application/json", Authorization: `Bearer ${gateway.admin}` },
        body: JSON.stringify({ query, variables }),
      });
      const { data, errors } = await response.json();
      expect(errors).toBeUndefined();
      return Object.values(data)[0];
    },

    /** Runs a mutation that takes an idempotency key, and expects it to succeed. */
    async post(name, input, selection = "") {
      const type = `${name[0].toUpperCase()}${name.slice(1)}Input`;
      const payload = await gateway.run(
        `mutation($input: ${type}!) { ${name}(input: $input) { error { message } ${selection} } }`,
        {
          input: { idempotencyKey: randomUUID(), ...input },
        },
      );
      expect(payload.error).toBeNull();
      return payload;
    },

    /** Deposits rupiah, and returns the wallet's ID. */
    async fund(owner, amount) {
      const { wallets } = await gateway.post("deposit", { to: { owner }, asset: "IDR", amount }, "wallets { id }");
      return wallets[0].id;
    },

    async balance(owner) {
      const wallet = await gateway.run(`query($owner: String) { wallet(owner: $owner, asset: "IDR") { balance } }`, {
        owner,
      });
      return wallet.balance;
    },

    /** Opens a window. Its test fails if the page throws, breaks its Content-Security-Policy or asks another origin. */
    async open(path, options = {}) {
      const context = await browser.newContext({ locale: "id-ID", reducedMotion: "reduce", ...options });
      const faults = [];
      context.on("weberror", (error) => faults.push(error.error().message));
      context.on("console", (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
      context.on(
        "request",
        (request) =>
          new URL(request.url()).origin !== gateway.url &&
          !request.url().startsWith("data:") &&
          faults.push(request.url()),
      );
      onTestFinished(async () => {
        await context.close();
        expect(faults).toEqual([]);
      });

      const page = await context.newPage();
      await page.goto(new URL(path, gateway.url).href);
      return page;
    },

    async signIn(subject, { role, ...options } = {}) {
      const page = await gateway.open(`/#token=${gateway.token(subject, role)}`, options);
      await page.getByRole("heading", { level: 1 }).waitFor();
      return page;
    },
  };

  beforeAll(async () => {
    directory = mkdtempSync(join(tmpdir(), "dompet-console-"));
    const address = `127.0.0.1:${await freePort()}`;
    gateway.url = `http://${address}`;
    env = {
      DOMPET_LISTEN: address,
      DOMPET_STORE: join(directory, "dompet.db"),
      DOMPET_JWT_SECRET: randomUUID(),
      DOMPET_WEBHOOK_ALLOW_PRIVATE: "true",
    };
    gateway.admin = gateway.token("admin", "admin");
    const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    [browser] = await Promise.all([chromium.launch({ executablePath }), gateway.start()]);
  });

  afterAll(async () => {
    await Promise.all([browser?.close(), gateway.stop()]);
    rmSync(directory, { recursive: true });
  });

  return gateway;
}

/** Waits until the element's text, with its spaces made plain, contains `text`. */
export const shows = (locator, text) =>
  expect.poll(async () => (await locator.innerText()).replace(/\s+/g, " ")).toContain(text);

export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();

export async function fill(page, fields) {
  for (const [label, text] of Object.entries(fields))
    await page.getByRole("textbox", { name: label, exact: true }).fill(text);
}

/** The serious and critical violations that axe finds. */
export async function violations(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
