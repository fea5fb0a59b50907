import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { button, fill, follow, region, shows, useGateway } from "./harness";

const gateway = useGateway();
let pairs = 0;

/** A new payer with Rp 100.000 and a window, and a new payee with Rp 1.000. */
async function pair() {
  const [payer, payee] = [`budi${++pairs}`, `siti${pairs}`];
  await Promise.all([gateway.fund(payer, "100000"), gateway.fund(payee, "1000")]);
  return { payer, payee, page: await gateway.signIn(payer) };
}

/** Lets the next mutation reach the gateway, and loses its answer. */
async function dropNextAnswer(page) {
  let dropped = false;
  await page.route("**/graphql", async (route) => {
    if (dropped || !route.request().postData()?.includes("mutation")) return route.continue();
    dropped = true;
    await route.fetch();
    await route.abort();
  });
}

const noteOf = async (page, label) =>
  page.locator(
    `[id="${await page.getByRole("textbox", { name: label, exact: true }).getAttribute("aria-describedby")}"]`,
  );

test("a transfer typed on the keyboard appears in the payee's window with no reload, and its memo stays text", async () => {
  const { payer, payee, page } = await pair();
  const payeePage = await gateway.signIn(payee);
  await payeePage.addInitScript("setInterval = () => 0"); // Only the subscription can bring the news.
  await payeePage.reload();
  await shows(region(payeePage, "Balance"), "Rp 1.000");
  const memo = "<script>document.title = 'run'</script><img src=x>";

  await fill(page, { To: payee });
  await page.keyboard.press("Tab");
  await page.keyboard.type("15.000,5");
  await shows(await noteOf(page, "Amount"), "Rp 15.000,50");
  await page.keyboard.press("Tab");
  await page.keyboard.insertText(memo);
  await page.keyboard.press("Enter");

  await shows(region(page, "Send"), `Sent Rp 15.000,50 to ${payee}`);
  await shows(region(page, "Balance"), "Rp 84.999,50");
  await shows(region(payeePage, "Balance"), "Rp 16.000,50");
  await shows(region(payeePage, "Statement"), `Transfer from ${payer}`);
  await shows(region(payeePage, "Statement"), memo);
  expect(await payeePage.locator("main script, main img").count()).toBe(0);
});

test("an answer dropped after the commit, then retried after a reload, pays once", async () => {
  const { payer, payee, page } = await pair();
  await dropNextAnswer(page);
  await fill(page, { To: payee, Amount: "15.000" });
  await button(page, "Send").click();
  await shows(region(page, "Send"), `Not confirmed: Rp 15.000 to ${payee}`);
  expect(await gateway.balance(payer)).toBe("85000.00");

  await page.reload();
  await button(page, "Try again").click();

  await shows(region(page, "Send"), `Sent Rp 15.000 to ${payee}`);
  expect(await gateway.balance(payer)).toBe("85000.00");
  expect(await page.evaluate("localStorage.length")).toBe(0);
});

test("another tab finishes an unconfirmed payment before it starts a new one", async () => {
  const { payer, payee, page } = await pair();
  const other = await page.context().newPage();
  await other.goto(`${gateway.url}/#token=${gateway.token(payer)}`);
  await fill(other, { To: payee, Amount: "15.000" });
  await dropNextAnswer(page);
  await fill(page, { To: payee, Amount: "15.000" });
  await button(page, "Send").click();
  await button(page, "Try again").waitFor();

  await button(other, "Send").click();
  await button(other, "Try again").click();

  await shows(region(other, "Send"), "Sent Rp 15.000");
  expect(await gateway.balance(payer)).toBe("85000.00");
});

test("a tab that retries an old payment leaves another tab's unconfirmed one in place", async () => {
  const { payer, payee, page } = await pair();
  await dropNextAnswer(page);
  await fill(page, { To: payee, Amount: "15.000" });
  await button(page, "Send").click();
  await button(page, "Try again").waitFor();
  const other = await page.context().newPage();
  await other.goto(`${gateway.url}/#token=${gateway.token(payer)}`);
  await button(other, "Try again").click();
  await shows(region(other, "Send"), "Sent Rp 15.000");
  await dropNextAnswer(other);
  await fill(other, { To: payee, Amount: "2.000" });
  await button(other, "Send").click();
  await button(other, "Try again").waitFor();

  await button(page, "Try again").click();
  await shows(region(page, "Send"), "Sent Rp 15.000");
  await other.reload();

  await shows(region(other, "Send"), `Not confirmed: Rp 2.000 to ${payee}`);
  expect(await gateway.balance(payer)).toBe("83000.00");
});

test("a double click or a double submit pays once, and asking again pays again", async () => {
  const { payer, payee, page } = await pair();

  await fill(page, { To: payee, Amount: "15.000" });
  await button(page, "Send").dblclick();
  await shows(region(page, "Send"), "Sent Rp 15.000");
  expect(await gateway.balance(payer)).toBe("85000.00");

  await fill(page, { To: payee, Amount: "15.000" });
  await button(page, "Send").evaluate(({ form }) => [form.requestSubmit(), form.requestSubmit()]);
  await shows(region(page, "Balance"), "Rp 70.000");
  expect(await gateway.balance(payer)).toBe("70000.00");
});

test("a refusal stands beside its field, in words, and the corrected payment goes through", async () => {
  const { payer, payee, page } = await pair();

  await fill(page, { To: payee, Amount: "1.5" });
  await button(page, "Send").click();
  await shows(await noteOf(page, "Amount"), "Write it like 15.000,50");

  await fill(page, { Amount: "100.001" });
  await button(page, "Send").click();
  await shows(await noteOf(page, "Amount"), "Only Rp 100.000 is available");

  await fill(page, { To: "nobody", Amount: "5" });
  await button(page, "Send").click();
  await shows(await noteOf(page, "To"), "nobody");

  await follow(page, "Withdraw");
  await button(page, "Withdraw").waitFor();
  await fill(page, { Amount: "100.000" });
  await button(page, "Withdraw").click();
  await shows(region(page, "Withdraw"), "Withdrew Rp 100.000");
  expect(await gateway.balance(payer)).toBe("0.00");
});

test("an amount that no float can hold moves exactly", async () => {
  const { payer, payee, page } = await pair();
  await gateway.fund(payer, "9007199254740993.01");

  await fill(page, { To: payee, Amount: "9.007.199.254.740.993,01" });
  await button(page, "Send").click();

  await shows(region(page, "Statement"), "-Rp 9.007.199.254.740.993,01");
  expect(await gateway.balance(payee)).toBe("9007199254741993.01");
});

test("the statement pages, narrows to days and downloads", async () => {
  const { payer, page } = await pair();
  for (let amount = 1; amount <= 8; amount++) await gateway.fund(payer, String(amount));
  const statement = region(page, "Statement");
  await shows(statement, "Rp 100.036");

  await button(statement, "Next").click();
  await shows(statement, "+Rp 100.000");
  await button(statement, "Previous").click();
  await shows(statement, "Rp 100.036");

  const download = async () => {
    const [file] = await Promise.all([page.waitForEvent("download"), button(page, "Download CSV").click()]);
    return readFileSync(await file.path(), "utf8");
  };
  expect(await download()).toContain("100036.00");

  await statement.getByLabel("Through").fill("2020-01-31");
  await shows(statement, "No entries on those days");
  expect(await download()).not.toContain("100036.00");
});

test("a payer places a hold, and only the payee can capture it", async () => {
  const { payee, page } = await pair();
  await follow(page, "Hold");
  await button(page, "Hold for seven days").waitFor();
  await fill(page, { To: payee, Amount: "40.000" });
  await button(page, "Hold for seven days").click();
  await shows(region(page, "Balance"), "Available Rp 60.000");
  await shows(region(page, "Holds"), "Pending");
  expect(await button(page, "Capture").count()).toBe(0);

  await button(await gateway.signIn(payee), "Capture").click();

  await shows(region(page, "Holds"), "Captured");
  expect(await gateway.balance(payee)).toBe("41000.00");
});

test("a standing order is made in the viewer's time zone, paused and cancelled", async () => {
  await Promise.all([gateway.fund("tenant", "100000"), gateway.fund("landlord", "1")]);
  const page = await gateway.signIn("tenant", { timezoneId: "Asia/Jakarta" });
  const year = new Date().getFullYear() + 1;
  await follow(page, "Schedule");
  await page.getByLabel("First payment").fill(`${year}-01-31T09:00`);
  await fill(page, { To: "landlord", Amount: "25.000", Memo: "Rent" });
  await button(page, "Schedule").click();

  await follow(page, "tenant → landlord");
  await shows(region(page, "Details"), `31 Jan ${year}, 09.00`);
  await shows(region(page, "Details"), "Asia/Jakarta");
  await button(page, "Pause").click();
  await shows(region(page, "Details"), "Paused");
  page.once("dialog", (dialog) => dialog.accept());
  await button(page, "Cancel").click();
  await shows(region(page, "Details"), "Cancelled");
});

test("a pasted token signs in, a newcomer opens a wallet, and signing out forgets the token", async () => {
  const page = await gateway.open("/");
  await page.getByLabel("Token").fill(` ${gateway.token("newcomer")} `);
  await button(page, "Sign in").click();

  await fill(page, { Asset: "idr" });
  await button(page, "Open wallet").click();
  await shows(region(page, "Balance"), "No money has moved yet");

  await button(page, "Sign out").click();
  await page.getByLabel("Token").waitFor();
  expect(await page.evaluate("JSON.stringify(sessionStorage)")).not.toContain("eyJ");
});

test("a link's token leaves the address bar, and is in no request's URL", async () => {
  const token = gateway.token("linked");
  const page = await gateway.open("/");
  const urls = [];
  page.on("request", (request) => urls.push(request.url()));

  await page.goto(`${gateway.url}/#token=${token}`);

  await shows(page.getByRole("banner"), "linked");
  expect([page.url(), ...urls].join()).not.toContain(token);
});

test("the page says when it is offline, and catches up afterwards", async () => {
  const { payer, page } = await pair();
  await shows(region(page, "Balance"), "Rp 100.000");

  await gateway.stop();
  await shows(page.getByRole("main"), "You are offline");
  await shows(region(page, "Balance"), "Rp 100.000");

  await gateway.start();
  await gateway.fund(payer, "5");
  await shows(region(page, "Balance"), "Rp 100.005");
  await page.getByText("You are offline").waitFor({ state: "detached" });
});

test("an open page asks for a new token when its own expires", async () => {
  const page = await gateway.open(`/#token=${gateway.token("brief", undefined, "2s")}`);

  await page.getByText("Your token has expired or is not valid").waitFor();
  expect(await page.evaluate("JSON.stringify(sessionStorage)")).not.toContain("eyJ");
});
