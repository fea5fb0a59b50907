import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { ApolloClient, CombinedGraphQLErrors, gql, HttpLink, InMemoryCache } from "@apollo/client";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";
import { bearer, Gateway } from "./gateway.js";
import { BALANCE, budiPaysSiti, insufficientBalance, TRANSFER } from "./operations.js";

test("Apollo Client queries, transfers, updates its cache and reads a typed refusal", async (t) => {
  const gateway = await Gateway.start(t);
  await gateway.deposit("budi", "100");
  await gateway.deposit("siti", "1");
  const link = new HttpLink({ uri: gateway.url, headers: bearer("budi") });
  const client = new ApolloClient({ link, cache: new InMemoryCache() });
  const pay = async (amount) => (await client.mutate({ mutation: gql(TRANSFER), variables: budiPaysSiti(amount) })).data.transfer;

  assert.equal((await client.query({ query: gql(BALANCE) })).data.wallet.balance, "100.00");
  assert.equal((await pay("25.50")).error, null);
  assert.equal(client.readQuery({ query: gql(BALANCE) }).wallet.balance, "74.50");
  assert.deepEqual((await pay("80")).error, insufficientBalance("74.50", "80.00"));
});

test("Apollo Client sends a persisted query in full only once", async (t) => {
  const gateway = await Gateway.start(t);
  await gateway.deposit("budi", "100");
  const methods = [];
  const watchedFetch = (url, options) => (methods.push(options.method), fetch(url, options));
  const sha256 = (query) => createHash("sha256").update(query).digest("hex");
  const link = new PersistedQueryLink({ sha256, useGETForHashedQueries: true }).concat(
    new HttpLink({ uri: gateway.url, headers: bearer("budi"), fetch: watchedFetch }),
  );
  const client = new ApolloClient({ link, cache: new InMemoryCache() });

  for (let i = 0; i < 2; i++) {
    assert.equal((await client.query({ query: gql(BALANCE), fetchPolicy: "no-cache" })).data.wallet.balance, "100.00");
  }

  assert.deepEqual(methods, ["GET", "POST", "GET"]);
});

test("Apollo Client reads the code of a rejected token", async (t) => {
  const gateway = await Gateway.start(t);
  const link = new HttpLink({ uri: gateway.url, headers: { Authorization: "Bearer nonsense" } });

  const error = await new ApolloClient({ link, cache: new InMemoryCache() }).query({ query: gql(BALANCE) }).catch((error) => error);

  assert.ok(CombinedGraphQLErrors.is(error));
  assert.equal(error.errors[0].extensions.code, "UNAUTHENTICATED");
});
