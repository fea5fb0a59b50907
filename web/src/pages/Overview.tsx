import { graphql } from "../api/graphql";
import { useLive } from "../api/live";
import { useViewer } from "../api/viewer";
import { link } from "../route";
import { Card, Heading, Loaded, PageFields, Pager, Row, Rows, usePaging } from "../ui/layout";
import { AssetFields, Avatar, Badge, Money, walletName } from "../ui/text";
import { TransactionRow, TransactionRowFields } from "./Transaction";

export function Overview() {
  const { mayWrite } = useViewer();

  return (
    <>
      <Heading title="Overview">
        {mayWrite && (
          <a className="button" href={link("wallets")}>
            Open a wallet
          </a>
        )}
      </Heading>
      <Search />
      <div className="columns">
        <Card title="Latest transactions">
          <TransactionList />
        </Card>
        <Card title="Wallets">
          <WalletList />
        </Card>
      </div>
    </>
  );
}

export function Search({ text = "" }) {
  return (
    <form
      className="search"
      role="search"
      action={(fields) => location.assign(link("find", (fields.get("text") as string).trim()))}
    >
      <input
        name="text"
        type="search"
        aria-label="Find"
        placeholder="Owner, ID, reference or idempotency key"
        defaultValue={text}
        autoCapitalize="none"
        pattern=".*\S.*"
        required
      />
      <button className="primary">Find</button>
    </form>
  );
}

const TransactionsQuery = graphql(
  `
    query Transactions($reference: String, $after: String) {
      transactions(first: 10, reference: $reference, after: $after) {
        nodes {
          ...TransactionRowFields
        }
        pageInfo {
          ...PageFields
        }
      }
    }
  `,
  [TransactionRowFields, PageFields],
);

export function TransactionList({ reference }: { reference?: string }) {
  const paging = usePaging();
  const live = useLive(TransactionsQuery, { reference, after: paging.after });

  return (
    <Loaded live={live}>
      {({ transactions }) => (
        <>
          <Rows empty="No transactions.">
            {transactions.nodes.map((transaction) => (
              <TransactionRow key={transaction.id} transaction={transaction} />
            ))}
          </Rows>
          <Pager paging={paging} page={transactions.pageInfo} />
        </>
      )}
    </Loaded>
  );
}

const WalletsQuery = graphql(
  `
    query Wallets($owner: String, $after: String) {
      wallets(first: 10, owner: $owner, after: $after) {
        nodes {
          id
          owner
          name
          status
          balance
          asset {
            ...AssetFields
          }
        }
        pageInfo {
          ...PageFields
        }
      }
    }
  `,
  [AssetFields, PageFields],
);

export function WalletList({ owner }: { owner?: string }) {
  const paging = usePaging();
  const live = useLive(WalletsQuery, { owner, after: paging.after });

  return (
    <Loaded live={live}>
      {({ wallets }) => (
        <>
          <Rows empty="No wallets.">
            {wallets.nodes.map(({ id, owner, name, status, balance, asset }) => (
              <Row
                key={id}
                icon={<Avatar name={owner} />}
                title={owner}
                href={link("wallets", id)}
                detail={walletName({ name, asset })}
                value={<Money amount={balance} asset={asset} />}
                note={status !== "ACTIVE" && <Badge status={status} />}
              />
            ))}
          </Rows>
          <Pager paging={paging} page={wallets.pageInfo} />
        </>
      )}
    </Loaded>
  );
}
