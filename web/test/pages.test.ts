import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { follow, region, shows, useGateway, violations } from "./harness";

const gateway = useGateway("--dev");

async function printedLink(path) {
  const link = () => gateway.output.match(new RegExp(`${gateway.url}${path}#token=\\S+`))?.[0];
  await expect.poll(link).toBeDefined();
  return link();
}

test("the link that --dev prints opens onto money, in under 200 kB", async () => {
  const page = await gateway.open(await printedLink("/"));
  await page.locator(".money").first().waitFor();

  const bytes = await page.evaluate(async () => {
    await document.fonts.ready;
    const files = performance.getEntries().filter(({ name }) => !name.includes("/graphql"));
    return files.reduce((sum, file) => sum + (file.encodedBodySize ?? 0), 0);
  });
  expect(bytes).toBeGreaterThan(50_000);
  expect(bytes).toBeLessThan(200_000);
});

test.each([
  { colorScheme: "light", viewport: { width: 1280, height: 800 } },
  { colorScheme: "dark", viewport: { width: 360, height: 740 } },
])("every page fits and passes axe, $colorScheme at $viewport.width px", async (options) => {
  const wallet = await gateway.run(`{ wallet(owner: "budi", asset: "IDR") { id } }`);
  const { transaction } = await gateway.post(
    "deposit",
    { to: wallet, asset: "IDR", amount: "1", memo: "W".repeat(100) },
    "transaction { id }",
  );
  const legs = [{ deposit: { to: wallet, asset: "IDR", amount: "1" } }];
  const { schedule } = await gateway.post(
    "createSchedule",
    { legs, start: `${new Date().getFullYear() + 2}-01-01T09:00`, timeZone: "UTC" },
    "schedule { id }",
  );
  const page = await gateway.open("/", options);

  async function check(landmark) {
    await page.getByText(landmark).first().waitFor();
    await expect.poll(() => page.getByLabel("Loading").count()).toBe(0);
    expect(await violations(page), landmark).toEqual([]);
    expect(await page.evaluate("document.documentElement.scrollWidth"), landmark).toBe(options.viewport.width);
  }

  await check("Sign in to Dompet");
  await page.goto(`${gateway.url}/#token=${gateway.admin}`);
  await check("Latest transactions");
  for (const [path, landmark] of [
    ["find/budi", "Wallets of this owner"],
    [`wallets/${wallet.id}/schedule`, "First payment"],
    [`wallets/${wallet.id}/limits`, "Save limits"],
    [`transactions/${transaction.id}`, "Movements"],
    [`schedules/${schedule.id}`, "Each run pays"],
    ["assets", "Define an asset"],
    ["webhooks", "Add an endpoint"],
  ]) {
    await page.goto(`${gateway.url}/#/${path}`);
    await check(landmark);
  }
});

async function runTab(page, name) {
  // The editor loads late, and then shows the first tab's text whichever tab is chosen.
  const editor = region(page, "Query Editor");
  await shows(editor, "viewer");
  await page.getByRole("tab", { name }).click();
  await shows(editor, name);
  // GraphiQL learns which operation a tab holds a moment after it shows it.
  await expect.poll(() => page.evaluate("localStorage['graphiql:tabState']")).toBeDefined();
  await page.waitForFunction((name) => {
    const { tabs, activeTabIndex } = JSON.parse(localStorage["graphiql:tabState"]);
    return tabs[activeTabIndex].operationName === name;
  }, name);
  await page.getByRole("button", { name: /^Execute query/ }).click();
  return region(page, "Result Window");
}

test("GraphiQL is signed in by its link, and runs a mutation that its subscription hears", async () => {
  const link = await printedLink("/playground");
  const [listener, payer] = await Promise.all([gateway.open(link), gateway.open(link)]);
  const before = await gateway.balance("budi");
  const heard = await runTab(listener, "Live");
  await shows(heard, "walletChanged");

  await shows(await runTab(payer, "Transfer"), '"replayed": false');

  const after = await gateway.balance("budi");
  expect(after).not.toBe(before);
  await shows(heard, after);
  for (const colorScheme of ["light", "dark"]) {
    await payer.emulateMedia({ colorScheme });
    // These two are in GraphiQL's own markup: the close button inside each tab, and CodeMirror's scroller.
    const ours = (violation) => !/^(nested-interactive|scrollable-region-focusable)/.test(violation);
    await expect.poll(async () => (await violations(payer)).filter(ours)).toEqual([]);
  }
  expect(payer.url()).toBe(`${gateway.url}/playground`);

  await payer.getByRole("button", { name: "Open settings dialog" }).click();
  await payer.getByRole("button", { name: "Close dialog" }).click();
  await follow(payer, "Console");
  await payer.locator(".money").first().waitFor();
});

test.each([
  ["1-wallets", { subject: "admin" }],
  ["3-refusal", { error: { code: "INSUFFICIENT_BALANCE" } }],
  ["4-statement", { entries: { pageInfo: { hasNextPage: true } } }],
])("the example %s runs on the demo wallets", async (name, answer) => {
  const example = readFileSync(new URL(`../src/playground/examples/${name}.graphql`, import.meta.url), "utf8");

  expect(await gateway.run(example)).toMatchObject(answer);
});
