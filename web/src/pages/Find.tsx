import { useEffect } from "react";
import { graphql } from "../api/graphql";
import { useLive } from "../api/live";
import { explainRefusal, RefusalFields } from "../api/refusal";
import { link } from "../route";
import { Card, Heading, Loaded, Row, Rows } from "../ui/layout";
import { Badge } from "../ui/text";
import { HoldFields, HoldRow } from "../wallet/Holds";
import { Search, TransactionList, WalletList } from "./Overview";
import { TransactionRow, TransactionRowFields } from "./Transaction";

const NodeQuery = graphql(
  `
    query FindNode($id: ID!) {
      node(id: $id) {
        __typename
        id
        ...HoldFields
      }
    }
  `,
  [HoldFields],
);

const PAGES: Record<string, string> = { Wallet: "wallets", Transaction: "transactions", Schedule: "schedules" };

/** Tries the text as everything it could be. An ID leads straight to its page. */
export function Find({ text, keyOwner }: { text: string; keyOwner?: string }) {
  const node = useLive(NodeQuery, { id: text }).data?.node;
  const page = node && PAGES[node.__typename];
  useEffect(() => {
    if (page) location.replace(link(page, text));
  }, [page, text]);

  return (
    <>
      <Heading title="Find" />
      <Search text={text} />
      {node?.__typename === "Hold" && (
        <Card title="Hold with this ID">
          <ul className="rows">
            <HoldRow hold={node} />
          </ul>
        </Card>
      )}
      <Card title="Wallets of this owner">
        <WalletList owner={text} />
      </Card>
      <Card title="Transactions with this reference">
        <TransactionList reference={text} />
      </Card>
      <Outcome idempotencyKey={text} owner={keyOwner} />
    </>
  );
}

const OutcomeQuery = graphql(
  `
    query Outcome($idempotencyKey: String!, $owner: String) {
      outcome(idempotencyKey: $idempotencyKey, owner: $owner) {
        result {
          __typename
          id
          ...TransactionRowFields
          ...HoldFields
        }
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [TransactionRowFields, HoldFields, RefusalFields],
);

function Outcome({ idempotencyKey, owner }: { idempotencyKey: string; owner?: string }) {
  const live = useLive(OutcomeQuery, { idempotencyKey, owner: owner || null });
  const tools = (
    <form
      className="tools"
      action={(fields) => location.assign(link("find", idempotencyKey, fields.get("owner") as string))}
    >
      <label>
        Sent by <input name="owner" placeholder="A service" defaultValue={owner} autoCapitalize="none" />
      </label>
      <button>Look up</button>
    </form>
  );

  return (
    <Card title="Outcome of this idempotency key" tools={tools}>
      <Loaded live={live}>
        {({ outcome }) => {
          const { result, error } = outcome ?? {};
          return (
            <Rows empty="Nothing is committed under this key. Each owner has keys of their own.">
              {[
                error && <Row key="error" title={explainRefusal(error)} value={<Badge status="REFUSED" />} />,
                result?.__typename === "Transaction" && <TransactionRow key={result.id} transaction={result} />,
                result?.__typename === "Hold" && <HoldRow key={result.id} hold={result} />,
                result?.__typename === "Schedule" && (
                  <Row key={result.id} title="A schedule" href={link("schedules", result.id)} />
                ),
              ].filter(Boolean)}
            </Rows>
          );
        }}
      </Loaded>
    </Card>
  );
}
