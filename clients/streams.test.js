import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import * as sse from "graphql-sse";
import * as ws from "graphql-ws";
import WebSocket from "ws";
import { bearer, Gateway, until } from "./gateway.js";

const ENTRIES = `subscription ($walletId: ID!, $after: Long) {
  entryPosted(walletId: $walletId, afterSequence: $after) { sequence }
}`;

const clients = {
  "graphql-ws": (url, credentials) =>
    ws.createClient({
      url: url.replace("http", "ws"),
      webSocketImpl: WebSocket,
      connectionParams: credentials,
      retryAttempts: Infinity,
      retryWait: () => sleep(100),
      shouldRetry: () => true,
    }),
  "graphql-sse": (url, credentials) => sse.createClient({ url, headers: credentials, retryAttempts: Infinity, retry: () => sleep(100) }),
};

/** Both clients send the same variables object again when they reconnect, so moving its cursor is all that resuming takes. */
function follow(t, client, walletId) {
  const seen = [];
  const variables = { walletId, after: 0 };
  const stop = client.subscribe(
    { query: ENTRIES, variables },
    {
      next: ({ data, errors }) => seen.push(errors ?? (variables.after = data.entryPosted.sequence)),
      error: (error) => seen.push(error),
      complete: () => seen.push("complete"),
    },
  );
  t.after(stop);
  return seen;
}

for (const [name, connect] of Object.entries(clients)) {
  for (const signal of ["SIGTERM", "SIGKILL"]) {
    test(`${name} resumes with no gap or repeat after ${signal}`, async (t) => {
      const gateway = await Gateway.start(t);
      const other = await Gateway.start(t, gateway.store);
      const walletId = await gateway.deposit("budi", "1");
      const seen = follow(t, connect(gateway.url, bearer("budi")), walletId);
      await gateway.deposit("budi", "1");
      await until(() => seen.length >= 2);

      assert.equal(await gateway.stop(signal), signal === "SIGTERM" ? 0 : null);
      await other.deposit("budi", "1");
      await other.deposit("budi", "1");
      await gateway.start();
      await gateway.deposit("budi", "1");

      await until(() => seen.length >= 5);
      assert.deepEqual(seen, [1, 2, 3, 4, 5]);
    });
  }

  test(`${name} comes back with a fresh token when the old one expires`, async (t) => {
    const gateway = await Gateway.start(t);
    const walletId = await gateway.deposit("budi", "1");
    let tokens = 0;
    const credentials = () => bearer("budi", "--ttl", tokens++ === 0 ? "2s" : "1h");
    const seen = follow(t, connect(gateway.url, credentials), walletId);

    await until(() => tokens === 2);
    await gateway.deposit("budi", "1");

    await until(() => seen.length >= 2);
    assert.deepEqual(seen, [1, 2]);
  });
}
