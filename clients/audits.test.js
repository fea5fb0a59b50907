import assert from "node:assert/strict";
import { test } from "node:test";
import { auditServer } from "graphql-http";
import { Gateway } from "./gateway.js";

test("every graphql-http audit passes", async (t) => {
  const gateway = await Gateway.start(t);

  const results = await auditServer({ url: gateway.url });

  assert.ok(results.length > 50);
  const failures = results.filter(({ status }) => status !== "ok").map(({ name, reason }) => `${name}: ${reason}`);
  assert.deepEqual(failures, []);
});
