import { graphql, type ResultOf } from "../api/graphql";
import { useLive } from "../api/live";
import { explainRefusal, RefusalFields } from "../api/refusal";
import { useViewer } from "../api/viewer";
import { link } from "../route";
import { Form } from "../ui/Form";
import { Card, Facts, Heading, Loaded, NotFound, PageFields, Pager, Row, Rows, usePaging } from "../ui/layout";
import { AssetFields, Badge, between, Money, Party, Time } from "../ui/text";

const ScheduleFields = graphql(
  `
    fragment ScheduleFields on Schedule {
      id
      status
      memo
      timeZone
      upcoming(first: 3)
      repeat {
        every
        unit
      }
      legs {
        amount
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
        }
      }
    }
  `,
  [AssetFields],
);

function rhythm({ repeat }: ResultOf<typeof ScheduleFields>) {
  if (!repeat) return "Once";
  const unit = repeat.unit.toLowerCase();
  return repeat.every === 1 ? `Every ${unit}` : `Every ${repeat.every} ${unit}s`;
}

export function Schedules() {
  return (
    <>
      <Heading title={useViewer().mayRead ? "Schedules" : "Standing orders"} />
      <div className="card">
        <ScheduleList first={10} />
      </div>
    </>
  );
}

const SchedulesQuery = graphql(
  `
    query Schedules($first: Int!, $walletId: ID, $after: String) {
      schedules(first: $first, walletId: $walletId, after: $after) {
        nodes {
          ...ScheduleFields
        }
        pageInfo {
          ...PageFields
        }
      }
    }
  `,
  [ScheduleFields, PageFields],
);

export function ScheduleList({ walletId, first = 4 }: { walletId?: string; first?: number }) {
  const paging = usePaging();
  const live = useLive(SchedulesQuery, { first, walletId, after: paging.after });

  return (
    <Loaded live={live}>
      {({ schedules }) => (
        <>
          <Rows empty="Nothing is scheduled.">
            {schedules.nodes.map((schedule) => {
              const {
                id,
                memo,
                status,
                legs: [leg, ...others],
                upcoming: [next],
              } = schedule;
              return (
                leg && (
                  <Row
                    key={id}
                    title={between(leg) + (others.length > 0 ? ` and ${others.length} more` : "")}
                    href={link("schedules", id)}
                    detail={
                      <>
                        <div>
                          {rhythm(schedule)}
                          {memo && ` · ${memo}`}
                        </div>
                        {status === "ACTIVE" && next && (
                          <div>
                            Next <Time at={next} />
                          </div>
                        )}
                      </>
                    }
                    value={<Money amount={leg.amount} asset={leg.asset} />}
                    note={<Badge status={status} />}
                  />
                )
              );
            })}
          </Rows>
          <Pager paging={paging} page={schedules.pageInfo} />
        </>
      )}
    </Loaded>
  );
}

const ScheduleQuery = graphql(
  `
    query Schedule($id: ID!, $after: String) {
      schedule(id: $id) {
        ...ScheduleFields
        runs(first: 10, after: $after) {
          nodes {
            number
            dueAt
            status
            transaction {
              id
            }
            error {
              ...RefusalFields
            }
          }
          pageInfo {
            ...PageFields
          }
        }
      }
    }
  `,
  [ScheduleFields, RefusalFields, PageFields],
);

const PauseMutation = graphql(
  `
    mutation PauseSchedule($id: ID!) {
      result: pauseSchedule(id: $id) {
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [RefusalFields],
);

const ResumeMutation = graphql(
  `
    mutation ResumeSchedule($id: ID!) {
      result: resumeSchedule(id: $id) {
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [RefusalFields],
);

const CancelMutation = graphql(
  `
    mutation CancelSchedule($id: ID!) {
      result: cancelSchedule(id: $id) {
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [RefusalFields],
);

export function Schedule({ id }: { id: string }) {
  const paging = usePaging();
  const live = useLive(ScheduleQuery, { id, after: paging.after });
  const { subject, mayWrite } = useViewer();
  const variables = () => ({ id });

  return (
    <Loaded live={live}>
      {({ schedule }) => {
        if (!schedule) return <NotFound what="schedule" />;
        const { status, legs, runs, upcoming } = schedule;
        const active = status === "ACTIVE";

        return (
          <>
            <Heading title={schedule.memo ?? "Schedule"}>
              {(active || status === "PAUSED") && (mayWrite || legs.some((leg) => leg.from?.owner === subject)) && (
                <div className="tools">
                  <Form
                    mutation={active ? PauseMutation : ResumeMutation}
                    variables={variables}
                    button={active ? "Pause" : "Resume"}
                  />
                  <Form
                    mutation={CancelMutation}
                    variables={variables}
                    button="Cancel"
                    question="Cancel this schedule for good?"
                  />
                </div>
              )}
            </Heading>
            <div className="columns">
              <div className="stack">
                <Card title="Each run pays">
                  <ul className="rows">
                    {legs.map(({ from, to, amount, asset }, index) => (
                      <Row
                        key={index}
                        title={
                          <>
                            <Party party={from} /> → <Party party={to} />
                          </>
                        }
                        value={<Money amount={amount} asset={asset} />}
                      />
                    ))}
                  </ul>
                </Card>
                <Card title="Runs">
                  <Rows empty="It has not run yet.">
                    {runs.nodes.map(({ number, dueAt, status, transaction, error }) => (
                      <Row
                        key={number}
                        title={`Run ${number}`}
                        href={transaction ? link("transactions", transaction.id) : undefined}
                        detail={
                          <>
                            <Time at={dueAt} />
                            {error && ` · ${explainRefusal(error, legs.length === 1 ? legs[0]?.asset : undefined)}`}
                          </>
                        }
                        value={<Badge status={status} />}
                      />
                    ))}
                  </Rows>
                  <Pager paging={paging} page={runs.pageInfo} />
                </Card>
              </div>
              <Card title="Details">
                <Facts
                  facts={[
                    ["Status", <Badge status={status} />],
                    ["Repeats", rhythm(schedule)],
                    ["Time zone", schedule.timeZone],
                    [
                      "Next",
                      active &&
                        upcoming.map((at) => (
                          <div key={at}>
                            <Time at={at} />
                          </div>
                        )),
                    ],
                    ["ID", <code>{id}</code>],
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
