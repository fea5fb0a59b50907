import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { buildClientSchema, getIntrospectionQuery, printSchema } from "graphql";
import compiler from "relay-compiler";
import { bearer, folder, Gateway } from "./gateway.js";

const STATEMENT = `graphql\`
  fragment Statement_wallet on Wallet
  @argumentDefinitions(count: { type: "Int", defaultValue: 2 }, cursor: { type: "String" })
  @refetchable(queryName: "StatementPageQuery") {
    entries(first: $count, after: $cursor) @connection(key: "Statement_entries") {
      edges { node { sequence amount } }
    }
  }
\`;`;

test("relay-compiler accepts a paginated fragment, and the gateway runs the query that it makes", async (t) => {
  const gateway = await Gateway.start(t);
  const root = folder(t);
  const schema = buildClientSchema(await gateway.run({}, getIntrospectionQuery()));
  writeFileSync(join(root, "schema.graphql"), printSchema(schema));
  writeFileSync(join(root, "Statement.js"), STATEMENT);
  writeFileSync(join(root, "relay.config.json"), JSON.stringify({ src: ".", schema: "schema.graphql", language: "javascript" }));

  execFileSync(compiler, ["--noWatchman"], { cwd: root });

  const artifact = readFileSync(join(root, "__generated__", "StatementPageQuery.graphql.js"), "utf8");
  const query = JSON.parse(artifact.match(/"text": (".*")/)[1]);
  let id;
  for (const amount of ["1", "2", "3"]) id = await gateway.deposit("budi", amount);
  const page = async (cursor) => (await gateway.run(bearer("budi"), query, { id, cursor })).node.entries;
  const first = await page(null);
  const second = await page(first.pageInfo.endCursor);
  assert.deepEqual([...first.edges, ...second.edges].map(({ node }) => node.amount), ["3.00", "2.00", "1.00"]);
  assert.equal(second.pageInfo.hasNextPage, false);
});
