import assert from "node:assert/strict";
import { test } from "node:test";
import { cacheExchange, Client, fetchExchange } from "@urql/core";
import { bearer, Gateway, until } from "./gateway.js";
import { BALANCE, budiPaysSiti, insufficientBalance, TRANSFER } from "./operations.js";

test("urql queries, transfers, updates its cache and reads a typed refusal", async (t) => {
  const gateway = await Gateway.start(t);
  await gateway.deposit("budi", "100");
  await gateway.deposit("siti", "1");
  const client = new Client({ url: gateway.url, exchanges: [cacheExchange, fetchExchange], fetchOptions: { headers: bearer("budi") } });
  const pay = async (amount) => (await client.mutation(TRANSFER, budiPaysSiti(amount))).data.transfer;
  let shown;
  t.after(client.query(BALANCE, {}).subscribe(({ data }) => (shown = data.wallet.balance)).unsubscribe);

  await until(() => shown === "100.00");
  assert.equal((await pay("25.50")).error, null);
  await until(() => shown === "74.50");
  assert.deepEqual((await pay("80")).error, insufficientBalance("74.50", "80.00"));
});
