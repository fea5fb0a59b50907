import { graphql } from "../api/graphql";
import { useLive, useWalletChanges } from "../api/live";
import { useViewer } from "../api/viewer";
import { link } from "../route";
import { Card, Heading, Loaded, NotFound, Tabs } from "../ui/layout";
import { AssetFields, Money, walletName } from "../ui/text";
import { Balance } from "../wallet/Balance";
import { WalletFields, type WalletProps } from "../wallet/fields";
import { Holds } from "../wallet/Holds";
import { Limits } from "../wallet/Limits";
import { Deposit, PlaceHold, Send, StandingOrder, Withdraw } from "../wallet/payments";
import { Statement } from "../wallet/Statement";
import { ScheduleList } from "./Schedules";

const WalletQuery = graphql(
  `
    query Wallet($id: ID!) {
      wallet(id: $id) {
        ...WalletFields
      }
    }
  `,
  [WalletFields],
);

export function Wallet({ id, action }: { id: string; action?: string }) {
  const live = useLive(WalletQuery, { id });

  return (
    <Loaded live={live}>
      {({ wallet }) =>
        wallet ? (
          <>
            <OwnersWallets key={wallet.owner} wallet={wallet} />
            <div key={wallet.id} className="wallet">
              <Balance wallet={wallet} />
              <Actions wallet={wallet} chosen={action} />
              <Statement wallet={wallet} />
              <div className="stack">
                <Holds wallet={wallet} />
                <Card title="Standing orders">
                  <ScheduleList walletId={wallet.id} />
                </Card>
              </div>
            </div>
          </>
        ) : (
          <NotFound what="wallet" />
        )
      }
    </Loaded>
  );
}

const OwnersWalletsQuery = graphql(
  `
    query OwnersWallets($owner: String!) {
      wallets(owner: $owner, first: 50) {
        nodes {
          id
          name
          balance
          asset {
            ...AssetFields
          }
        }
        pageInfo {
          hasNextPage
        }
      }
    }
  `,
  [AssetFields],
);

function OwnersWallets({ wallet: { id: current, owner } }: WalletProps) {
  const { subject, mayRead, mayWrite } = useViewer();
  const wallets = useLive(OwnersWalletsQuery, { owner }).data?.wallets;
  useWalletChanges(owner);

  return (
    <>
      <Heading title={owner === subject ? "Your wallets" : `Wallets of ${owner}`}>
        {(mayWrite || owner === subject) && (
          <a className="button" href={link("wallets")}>
            Open a wallet
          </a>
        )}
      </Heading>
      <nav className="wallets" aria-label="Wallets">
        {wallets?.nodes.map(({ id, name, balance, asset }) => (
          <a key={id} href={link("wallets", id)} aria-current={id === current ? "page" : undefined}>
            <small>{walletName({ name, asset })}</small>
            <Money amount={balance} asset={asset} />
          </a>
        ))}
        {mayRead && wallets?.pageInfo.hasNextPage && <a href={link("find", owner)}>All wallets</a>}
      </nav>
    </>
  );
}

function Actions({ wallet, chosen }: WalletProps & { chosen?: string }) {
  const { subject, mayWrite } = useViewer();
  const maySend = mayWrite || (wallet.owner === subject && wallet.asset.ownersMayTransfer);
  const mayWithdraw = mayWrite || (wallet.owner === subject && wallet.asset.ownersMayWithdraw);
  const actions = [
    { label: "Deposit", Panel: Deposit, allowed: mayWrite },
    { label: "Send", Panel: Send, allowed: maySend },
    { label: "Withdraw", Panel: Withdraw, allowed: mayWithdraw },
    { label: "Hold", Panel: PlaceHold, allowed: maySend },
    { label: "Schedule", Panel: StandingOrder, allowed: maySend },
    { label: "Limits", Panel: Limits, allowed: true },
  ].filter(({ allowed }) => allowed);
  const action = actions.find(({ label }) => label.toLowerCase() === chosen) ?? actions[0];
  if (!action) return null;
  const { label, Panel } = action;
  const href = (label: string) => link("wallets", wallet.id, label.toLowerCase());

  return (
    <section className="card actions" aria-label={label}>
      <Tabs label="Actions" current={href(label)} links={actions.map(({ label }) => [href(label), label])} />
      <Panel wallet={wallet} />
    </section>
  );
}
