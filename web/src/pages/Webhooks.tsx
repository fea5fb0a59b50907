import { useState } from "react";
import { graphql, type ResultOf } from "../api/graphql";
import { useLive } from "../api/live";
import { RefusalFields } from "../api/refusal";
import { Field, Tick } from "../ui/fields";
import { Form } from "../ui/Form";
import { Card, Heading, Loaded, PageFields, Pager, Row, Rows, usePaging } from "../ui/layout";
import { Badge, Time, words } from "../ui/text";

const EndpointsQuery = graphql(`
  query WebhookEndpoints {
    webhookEndpoints {
      id
      url
      events
      mode
      enabled
    }
  }
`);

type EndpointData = ResultOf<typeof EndpointsQuery>["webhookEndpoints"][number];

export function Webhooks() {
  const live = useLive(EndpointsQuery, {});

  return (
    <>
      <Heading title="Webhooks" />
      <div className="columns">
        <div className="stack">
          <Loaded live={live}>
            {({ webhookEndpoints }) =>
              webhookEndpoints.length > 0 ? (
                webhookEndpoints.map((endpoint) => <Endpoint key={endpoint.id} endpoint={endpoint} />)
              ) : (
                <p className="card empty">Add an endpoint, and its deliveries will show here.</p>
              )
            }
          </Loaded>
        </div>
        <NewEndpoint />
      </div>
    </>
  );
}

const DeliveriesQuery = graphql(
  `
    query Deliveries($id: ID!, $status: DeliveryStatus, $after: String) {
      node(id: $id) {
        __typename
        ... on WebhookEndpoint {
          deliveries(first: 6, status: $status, after: $after) {
            nodes {
              id
              event
              body
              status
              attempts
              lastError
              createdAt
              nextAttemptAt
            }
            pageInfo {
              ...PageFields
            }
          }
        }
      }
    }
  `,
  [PageFields],
);

const UpdateEndpointMutation = graphql(
  `
    mutation UpdateWebhookEndpoint($input: UpdateWebhookEndpointInput!) {
      result: updateWebhookEndpoint(input: $input) {
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [RefusalFields],
);

const RedeliverMutation = graphql(
  `
    mutation Redeliver($id: ID!, $idempotencyKey: String!) {
      result: redeliver(id: $id, idempotencyKey: $idempotencyKey) {
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [RefusalFields],
);

const STATUSES = ["PENDING", "DELIVERED", "FAILED", "UNCERTAIN"] as const;

function Endpoint({ endpoint: { id, url, events, mode, enabled } }: { endpoint: EndpointData }) {
  const paging = usePaging();
  const [status, setStatus] = useState<(typeof STATUSES)[number]>();
  const live = useLive(DeliveriesQuery, { id, status, after: paging.after });

  const tools = (
    <div className="tools">
      <select
        aria-label="Show deliveries"
        onChange={(event) => {
          setStatus(STATUSES.find((status) => status === event.target.value));
          paging.setCursors([]);
        }}
      >
        <option>All deliveries</option>
        {STATUSES.map((status) => (
          <option key={status} value={status}>
            {words(status)}
          </option>
        ))}
      </select>
      <Form
        mutation={UpdateEndpointMutation}
        variables={() => ({ input: { id, enabled: !enabled } })}
        button={enabled ? "Disable" : "Enable"}
      />
    </div>
  );

  return (
    <Card title={url} tools={tools}>
      <small>
        <Badge status={enabled ? "ENABLED" : "DISABLED"} /> {words(mode)} · {events.map(words).join(", ")}
      </small>
      <Loaded live={live}>
        {({ node }) =>
          node?.__typename === "WebhookEndpoint" && (
            <>
              <Rows empty="No deliveries.">
                {node.deliveries.nodes.map(
                  ({ id, event, body, status, attempts, lastError, createdAt, nextAttemptAt }) => (
                    <Row
                      key={id}
                      title={words(event)}
                      detail={
                        <>
                          <Time at={createdAt} /> · {attempts} {attempts === 1 ? "attempt" : "attempts"}
                          {lastError && <div>{lastError}</div>}
                          {nextAttemptAt && (
                            <div>
                              Next attempt <Time at={nextAttemptAt} />
                            </div>
                          )}
                        </>
                      }
                      value={<Badge status={status} />}
                    >
                      {status !== "PENDING" && (
                        <Form
                          intent={`redeliver ${id}`}
                          mutation={RedeliverMutation}
                          variables={(_, idempotencyKey) => ({ id, idempotencyKey })}
                          button="Redeliver"
                        />
                      )}
                      <details>
                        <summary className="button">Body</summary>
                        <pre>{JSON.stringify(JSON.parse(body), null, 2)}</pre>
                      </details>
                    </Row>
                  ),
                )}
              </Rows>
              <Pager paging={paging} page={node.deliveries.pageInfo} />
            </>
          )
        }
      </Loaded>
    </Card>
  );
}

const CreateEndpointMutation = graphql(
  `
    mutation CreateWebhookEndpoint($input: CreateWebhookEndpointInput!) {
      result: createWebhookEndpoint(input: $input) {
        secret
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [RefusalFields],
);

const EVENTS = [
  "TRANSACTION_POSTED",
  "HOLD_PLACED",
  "HOLD_ENDED",
  "WALLET_OPENED",
  "WALLET_UPDATED",
  "SCHEDULE_RUN_REFUSED",
] as const;

function NewEndpoint() {
  const [secret, setSecret] = useState<string | null>(null);

  return (
    <Card title="Add an endpoint">
      <Form
        intent="create webhook endpoint"
        mutation={CreateEndpointMutation}
        variables={(value, idempotencyKey) => ({
          input: { idempotencyKey, url: value("url"), events: EVENTS.filter(value) },
        })}
        summary={(value) => value("url")}
        button="Add endpoint"
        onDone={(payload) => setSecret(payload.secret)}
      >
        <Field name="url" label="URL" type="url" placeholder="https://example.com/hooks" required />
        {EVENTS.map((event, index) => (
          <Tick key={event} name={event} label={words(event)} defaultChecked={index === 0} />
        ))}
      </Form>
      {secret && (
        <p className="notice good" role="status">
          <b>Copy its signing secret now. It is not shown again.</b>
          <code>{secret}</code>
        </p>
      )}
    </Card>
  );
}
