import { graphql, type ResultOf } from "../api/graphql";
import { useLive } from "../api/live";
import { RefusalFields } from "../api/refusal";
import { useViewer } from "../api/viewer";
import { formatMoney, isZero, type Asset } from "../money";
import { link } from "../route";
import { AmountField, Field } from "../ui/fields";
import { Form } from "../ui/Form";
import { Card, Facts, Heading, Loaded, NotFound, PageFields, Pager, Row, Rows, usePaging } from "../ui/layout";
import { AssetFields, Avatar, between, Money, Party, Time, words } from "../ui/text";

export const TransactionRowFields = graphql(
  `
    fragment TransactionRowFields on Transaction {
      id
      memo
      createdAt
      legs {
        kind
        amount
        from {
          owner
        }
        to {
          owner
        }
        asset {
          ...AssetFields
        }
      }
    }
  `,
  [AssetFields],
);

export function TransactionRow({ transaction }: { transaction: ResultOf<typeof TransactionRowFields> }) {
  const [leg, ...others] = transaction.legs;
  if (!leg) return null;

  return (
    <Row
      icon={<Avatar name={leg.from?.owner ?? "↓"} />}
      title={between(leg)}
      href={link("transactions", transaction.id)}
      detail={
        <>
          <Time at={transaction.createdAt} />
          {transaction.memo && ` · ${transaction.memo}`}
        </>
      }
      value={<Money amount={leg.amount} asset={leg.asset} />}
      note={words(leg.kind) + (others.length > 0 ? ` and ${others.length} more` : "")}
    />
  );
}

const TransactionQuery = graphql(
  `
    query Transaction($id: ID!, $after: String) {
      transaction(id: $id) {
        id
        memo
        reference
        metadata
        createdAt
        createdBy
        idempotencyKey
        schedule {
          id
        }
        legs {
          index
          kind
          amount
          refunded
          from {
            walletId
            owner
          }
          to {
            walletId
            owner
          }
          asset {
            ...AssetFields
            ownersMayTransfer
          }
          refundOf {
            id
          }
        }
        refunds(first: 5, after: $after) {
          nodes {
            ...TransactionRowFields
          }
          pageInfo {
            ...PageFields
          }
        }
      }
    }
  `,
  [AssetFields, TransactionRowFields, PageFields],
);

export function Transaction({ id }: { id: string }) {
  const paging = usePaging();
  const live = useLive(TransactionQuery, { id, after: paging.after });
  const { subject, mayWrite } = useViewer();

  return (
    <Loaded live={live}>
      {({ transaction }) => {
        if (!transaction) return <NotFound what="transaction" />;
        const { legs, refunds, schedule, idempotencyKey } = transaction;

        return (
          <>
            <Heading title="Transaction" />
            <div className="columns">
              <div className="stack">
                <Card title="Movements">
                  <Rows empty="None that you may see.">
                    {legs.map(({ index, kind, from, to, amount, refunded, asset, refundOf }) => (
                      <Row
                        key={index}
                        icon={<Avatar name={from?.owner ?? "↓"} />}
                        title={
                          <>
                            <Party party={from} /> → <Party party={to} />
                          </>
                        }
                        detail={
                          refundOf ? (
                            <a href={link("transactions", refundOf.id)}>Refund of an earlier payment</a>
                          ) : (
                            words(kind)
                          )
                        }
                        value={<Money amount={amount} asset={asset} />}
                        note={!isZero(refunded) && `${formatMoney(refunded, asset)} refunded`}
                      >
                        {kind !== "REFUND" &&
                          refunded !== amount &&
                          (mayWrite || (from && to?.owner === subject && asset.ownersMayTransfer)) && (
                            <Refund transactionId={id} leg={index} asset={asset} />
                          )}
                      </Row>
                    ))}
                  </Rows>
                </Card>
                {refunds.nodes.length > 0 && (
                  <Card title="Refunds">
                    <ul className="rows">
                      {refunds.nodes.map((refund) => (
                        <TransactionRow key={refund.id} transaction={refund} />
                      ))}
                    </ul>
                    <Pager paging={paging} page={refunds.pageInfo} />
                  </Card>
                )}
              </div>
              <Card title="Details">
                <Facts
                  facts={[
                    ["Posted", <Time at={transaction.createdAt} />],
                    ["By", transaction.createdBy],
                    ["Schedule", schedule && <a href={link("schedules", schedule.id)}>See its runs</a>],
                    ["Memo", transaction.memo],
                    ["Reference", transaction.reference],
                    ["ID", <code>{id}</code>],
                    ["Idempotency key", idempotencyKey && <code>{idempotencyKey}</code>],
                    ...Object.entries(transaction.metadata ?? {}).map(([key, text]): [string, string] => [
                      `Metadata: ${key}`,
                      text,
                    ]),
                  ]}
                />
              </Card>
            </div>
          </>
        );
      }}
    </Loaded>
  );
}

const RefundMutation = graphql(
  `
    mutation Refund($input: RefundInput!) {
      result: refund(input: $input) {
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [RefusalFields],
);

function Refund({ transactionId, leg, asset }: { transactionId: string; leg: number; asset: Asset }) {
  return (
    <details>
      <summary className="button">Refund…</summary>
      <Form
        intent={`refund ${transactionId} ${leg}`}
        mutation={RefundMutation}
        variables={(value, idempotencyKey) => ({
          input: { idempotencyKey, transactionId, leg, amount: value("amount"), memo: value("memo") || null },
        })}
        summary={(value) => formatMoney(value("amount"), asset)}
        asset={asset}
        button="Refund"
        done="Refunded"
      >
        <div className="pair">
          <AmountField asset={asset} />
          <Field name="memo" label="Memo" placeholder="Optional" />
        </div>
      </Form>
    </details>
  );
}
