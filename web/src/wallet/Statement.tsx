import { useState } from "react";
import { explainFailure, fetchSignedIn } from "../api/client";
import { graphql } from "../api/graphql";
import { useLive } from "../api/live";
import { link } from "../route";
import { Card, Loaded, PageFields, Pager, Row, Rows, usePaging } from "../ui/layout";
import { Avatar, Money, Time, words } from "../ui/text";
import type { WalletProps } from "./fields";

const StatementQuery = graphql(
  `
    query Statement($id: ID!, $after: String, $since: DateTime, $until: DateTime) {
      wallet(id: $id) {
        entries(first: 8, after: $after, since: $since, until: $until) {
          nodes {
            id
            amount
            balanceAfter
            createdAt
            counterparty {
              owner
            }
            leg {
              kind
            }
            transaction {
              id
              memo
            }
          }
          pageInfo {
            ...PageFields
          }
        }
      }
    }
  `,
  [PageFields],
);

export function Statement({ wallet }: WalletProps) {
  const paging = usePaging();
  const [days, setDays] = useState({ From: "", Through: "" });
  const period = {
    ...(days.From && { since: midnight(days.From, 0) }),
    ...(days.Through && { until: midnight(days.Through, 1) }),
  };
  const live = useLive(StatementQuery, { id: wallet.id, after: paging.after, ...period });
  const [problem, setProblem] = useState("");

  const tools = (
    <div className="tools">
      {(["From", "Through"] as const).map((end) => (
        <label key={end}>
          {end}
          <input
            type="date"
            max="9998-12-31"
            onChange={(event) => {
              setDays({ ...days, [end]: event.target.value });
              paging.setCursors([]);
            }}
          />
        </label>
      ))}
      <button onClick={() => void download(wallet, period).then(setProblem, () => setProblem(explainFailure()))}>
        Download CSV
      </button>
    </div>
  );

  return (
    <Card title="Statement" tools={tools}>
      {problem && (
        <p className="notice bad" role="alert">
          {problem}
        </p>
      )}
      <Loaded live={live}>
        {({ wallet: found }) =>
          found && (
            <>
              <Rows
                empty={
                  days.From || days.Through
                    ? "No entries on those days."
                    : "Money that arrives or leaves will show here."
                }
              >
                {found.entries.nodes.map(({ id, amount, balanceAfter, createdAt, counterparty, leg, transaction }) => {
                  const arrived = !amount.startsWith("-");
                  const side = counterparty && `${arrived ? "from" : "to"} ${counterparty.owner}`;
                  return (
                    <Row
                      key={id}
                      icon={<Avatar name={counterparty?.owner ?? (arrived ? "↓" : "↑")} />}
                      title={`${words(leg.kind)} ${side ?? ""}`}
                      href={link("transactions", transaction.id)}
                      detail={
                        <>
                          <Time at={createdAt} />
                          {transaction.memo && ` · ${transaction.memo}`}
                        </>
                      }
                      value={<Money amount={amount} asset={wallet.asset} signed />}
                      note={<Money amount={balanceAfter} asset={wallet.asset} />}
                    />
                  );
                })}
              </Rows>
              <Pager paging={paging} page={found.entries.pageInfo} />
            </>
          )
        }
      </Loaded>
    </Card>
  );
}

/** When a day, or one some days later, begins where the viewer is. */
function midnight(day: string, daysLater: number) {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return date.toISOString();
}

/** A link cannot carry the Authorization header, so the file is fetched and then saved. Returns what went wrong, or "". */
async function download({ id, owner, asset }: WalletProps["wallet"], period: Record<string, string>) {
  const response = await fetchSignedIn(
    `/wallets/${encodeURIComponent(id)}/statement.csv?${new URLSearchParams(period)}`,
  );
  if (!response.ok) {
    const { errors } = (await response.json()) as { errors: [{ message: string }] };
    return `The statement was not sent: ${errors[0].message}`;
  }

  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: `statement-${owner}-${asset.code}.csv` }).click();
  URL.revokeObjectURL(href);
  return "";
}
