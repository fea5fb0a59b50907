import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { button, fill, follow, region, shows, useGateway } from "./harness";

const gateway = useGateway();
const operator = () => gateway.signIn("operator", { role: "admin" });

async function find(page, text) {
  await follow(page, "Overview");
  await page.getByRole("heading", { name: "Overview" }).waitFor();
  await page.getByRole("searchbox").fill(text);
  await button(page, "Find").click();
}

test("an operator finds an owner, a wallet, a transaction, a reference and an idempotency key", async () => {
  const deposit = {
    idempotencyKey: "bank/77",
    to: { owner: "dewi" },
    asset: "IDR",
    amount: "7700",
    reference: "INV #77",
  };
  const { transaction, wallets } = await gateway.post("deposit", deposit, "transaction { id } wallets { id }");
  const page = await operator();

  for (const [text, place, shown] of [
    ["dewi", "Wallets of this owner", "Rp 7.700"],
    [wallets[0].id, "Balance", "Rp 7.700"],
    [transaction.id, "Details", "bank/77"],
    ["INV #77", "Transactions with this reference", "Outside → dewi"],
    ["bank/77", "Outcome of this idempotency key", "Outside → dewi"],
  ]) {
    await find(page, text);
    await shows(region(page, place), shown);
    expect(await page.getByRole("alert").allInnerTexts()).toEqual([]);
  }
});

test("an operator opens a wallet, deposits and refunds part of it", async () => {
  const page = await operator();
  await follow(page, "Open a wallet");
  await fill(page, { Owner: "eka", Asset: "IDR" });
  await button(page, "Open wallet").click();
  await fill(page, { Amount: "50.000" });
  await button(page, "Deposit").click();
  await follow(region(page, "Statement"), "Deposit");

  await page.getByText("Refund…").click();
  await fill(page, { Amount: "20.000" });
  await button(page, "Refund").click();

  await shows(region(page, "Movements"), "Rp 20.000 refunded");
  await shows(region(page, "Refunds"), "eka → Outside");
  expect(await gateway.balance("eka")).toBe("30000.00");
});

test("limits and a freeze that an operator sets stop the owner", async () => {
  const id = await gateway.fund("fajar", "100000");
  const [page, owner] = await Promise.all([operator(), gateway.signIn("fajar")]);
  await page.goto(`${gateway.url}/#/wallets/${id}/limits`);
  await owner.goto(`${gateway.url}/#/wallets/${id}/withdraw`);
  await button(owner, "Withdraw").waitFor();

  await fill(page, { "Per day": "30.000" });
  await button(page, "Save limits").click();
  await shows(region(page, "Limits"), "Saved");
  await fill(owner, { Amount: "30.001" });
  await button(owner, "Withdraw").click();
  await shows(region(owner, "Withdraw"), "Only Rp 30.000 of today's limit is left");

  await button(page, "Freeze wallet").dblclick();
  await shows(region(owner, "Balance"), "Frozen");
  await fill(owner, { Amount: "1" });
  await button(owner, "Withdraw").click();
  await shows(region(owner, "Withdraw"), "frozen");
  expect(await gateway.balance("fajar")).toBe("100000.00");
});

test("the read role sees a wallet and is offered no way to change it", async () => {
  await gateway.fund("gita", "5");
  const page = await gateway.signIn("auditor", { role: "read" });
  await follow(page, "gita");

  await shows(region(page, "Limits"), "No limit");
  expect(await page.locator("main form").count()).toBe(0);
});

test("an admin defines an asset and changes it", async () => {
  const page = await operator();
  await follow(page, "Assets");
  await fill(page, { Code: "stars", Name: "Gold stars" });
  expect(await page.getByLabel("Decimal places").inputValue()).toBe("");
  await page.getByLabel("Decimal places").fill("0");
  page.once("dialog", (dialog) => dialog.accept());
  await button(page, "Save asset").click();
  await shows(region(page, "Defined or in use"), "Gold stars Only services may move it");

  await follow(page, "Gold stars");
  await region(page, "Change STARS").getByLabel("Owners may send it").check();
  await button(page, "Save asset").click();
  await shows(region(page, "Defined or in use"), "Gold stars Owners may send");
});

test("a schedule shows its runs, which lead to their transactions", async () => {
  await gateway.fund("hadi", "1");
  const legs = [{ deposit: { to: { owner: "hadi" }, asset: "IDR", amount: "900" } }];
  const { schedule } = await gateway.post(
    "createSchedule",
    { legs, start: new Date(Date.now() - 60_000).toISOString().slice(0, 16), timeZone: "UTC" },
    "schedule { id }",
  );
  await expect.poll(() => gateway.balance("hadi")).toBe("901.00");
  const page = await operator();

  await follow(page, "Schedules");
  await page.locator(`a[href$="${schedule.id}"]`).click();
  await shows(region(page, "Runs"), "Posted");
  await follow(page, "Run 1");
  await shows(region(page, "Movements"), "Rp 900");
});

test("an admin adds a webhook endpoint, sees its delivery and delivers it again", async () => {
  const received = [];
  const receiver = createServer((request, response) => {
    received.push(request.headers["webhook-id"]);
    response.end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void receiver.close());
  await once(receiver, "listening");
  const url = `http://127.0.0.1:${receiver.address().port}/hooks`;
  const page = await operator();
  await follow(page, "Webhooks");
  await fill(page, { URL: url });
  await button(page, "Add endpoint").click();
  await shows(region(page, "Add an endpoint"), "whsec_");

  await gateway.fund("indah", "5");
  await expect.poll(() => received.length).toBe(1);
  await page.reload();
  await button(region(page, url), "Redeliver").click();

  await expect.poll(() => received).toEqual([received[0], received[0]]);
});
