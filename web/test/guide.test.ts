import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { formatMoney, parseAmount } from "../src/money";
import { useGateway } from "./harness";

const gateway = useGateway();
const guide = readFileSync(new URL("../../docs/frontend.md", import.meta.url), "utf8");
const [payment, amounts] = Array.from(guide.matchAll(/```js\n(.*?)```/gs), ([, code]) => code);

test("the guide's payment, run in a page, pays once", async () => {
  await Promise.all([gateway.fund("budi", "20000"), gateway.fund("siti", "1")]);
  const page = await gateway.open("/");

  const answers = await page.evaluate(
    `(async (endpoint, token) => { ${payment}; return [first, again]; })("/graphql", "${gateway.token("budi")}")`,
  );

  expect(answers).toMatchObject([{ replayed: false }, { replayed: true }]);
  expect(await gateway.balance("budi")).toBe("5000.00");
});

test("the guide's amounts give what its comments say", () => {
  const checks = amounts.replace(/^(.+); \/\/ (".+")$/gm, 'expect($1.replace("\\u00a0", " ")).toBe($2);');

  expect.assertions(4);
  new Function("expect", "formatMoney", "parseAmount", checks)(expect, formatMoney, parseAmount);
});
