import { graphql, type ResultOf } from "../api/graphql";
import { useLive } from "../api/live";
import { RefusalFields } from "../api/refusal";
import { useViewer } from "../api/viewer";
import { isZero } from "../money";
import { Form } from "../ui/Form";
import { Card, Loaded, PageFields, Pager, Row, Rows, usePaging } from "../ui/layout";
import { AssetFields, Badge, between, Money, Time } from "../ui/text";
import type { WalletProps } from "./fields";

export const HoldFields = graphql(
  `
    fragment HoldFields on Hold {
      id
      amount
      captured
      status
      memo
      expiresAt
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
  `,
  [AssetFields],
);

const HoldsQuery = graphql(
  `
    query Holds($id: ID!, $after: String) {
      wallet(id: $id) {
        holds(first: 4, after: $after) {
          nodes {
            ...HoldFields
          }
          pageInfo {
            ...PageFields
          }
        }
      }
    }
  `,
  [HoldFields, PageFields],
);

export function Holds({ wallet: { id } }: WalletProps) {
  const paging = usePaging();
  const live = useLive(HoldsQuery, { id, after: paging.after });

  return (
    <Card title="Holds">
      <Loaded live={live}>
        {({ wallet }) =>
          wallet && (
            <>
              <Rows empty="No money is reserved.">
                {wallet.holds.nodes.map((hold) => (
                  <HoldRow key={hold.id} hold={hold} />
                ))}
              </Rows>
              <Pager paging={paging} page={wallet.holds.pageInfo} />
            </>
          )
        }
      </Loaded>
    </Card>
  );
}

const CaptureMutation = graphql(
  `
    mutation CaptureHold($input: CaptureHoldInput!) {
      result: captureHold(input: $input) {
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [RefusalFields],
);

const ReleaseMutation = graphql(
  `
    mutation ReleaseHold($input: ReleaseHoldInput!) {
      result: releaseHold(input: $input) {
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [RefusalFields],
);

export function HoldRow({ hold }: { hold: ResultOf<typeof HoldFields> }) {
  const { subject, mayWrite } = useViewer();
  const { id, asset } = hold;
  const pending = hold.status === "PENDING";
  const variables = (_: unknown, idempotencyKey: string) => ({ input: { idempotencyKey, holdId: id } });

  return (
    <Row
      title={between(hold)}
      detail={
        <>
          {hold.memo && <div>{hold.memo}</div>}
          {!isZero(hold.captured) && (
            <div>
              <Money amount={hold.captured} asset={asset} /> captured
            </div>
          )}
          {pending && hold.expiresAt && (
            <div>
              Until <Time at={hold.expiresAt} />
            </div>
          )}
        </>
      }
      value={<Money amount={hold.amount} asset={asset} />}
      note={<Badge status={hold.status} />}
    >
      {pending && (mayWrite || hold.to?.owner === subject) && (
        <>
          <Form
            intent={`capture ${id}`}
            mutation={CaptureMutation}
            variables={variables}
            asset={asset}
            button="Capture"
          />
          <Form intent={`release ${id}`} mutation={ReleaseMutation} variables={variables} button="Release" />
        </>
      )}
    </Row>
  );
}
