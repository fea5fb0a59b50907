import { graphql } from "../api/graphql";
import { RefusalFields } from "../api/refusal";
import { formatMoney } from "../money";
import { AmountField, Choice, Field } from "../ui/fields";
import { Form, type Values } from "../ui/Form";
import type { WalletProps } from "./fields";

type Wallet = WalletProps["wallet"];

/** What each form here tells `Form` about itself. */
function payment(kind: string, { id, asset }: Wallet) {
  return {
    asset,
    intent: `${kind} ${id}`,
    summary: (value: Values) => formatMoney(value("amount"), asset) + (value("to") && ` to ${value("to")}`),
  };
}

const money = (wallet: Wallet, value: Values) => ({ asset: wallet.asset.code, amount: value("amount") });
const sides = (wallet: Wallet, value: Values) => ({ from: { id: wallet.id }, to: { owner: value("to") } });
const notes = (value: Values) => ({ memo: value("memo") || null, reference: value("reference") || null });

const toField = <Field name="to" label="To" placeholder="Owner" autoCapitalize="none" required />;
const memoField = <Field name="memo" label="Memo" placeholder="Optional" />;

const TransferMutation = graphql(
  `
    mutation Transfer($input: TransferInput!) {
      result: transfer(input: $input) {
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [RefusalFields],
);

export function Send({ wallet }: WalletProps) {
  return (
    <Form
      {...payment("send", wallet)}
      mutation={TransferMutation}
      variables={(value, idempotencyKey) => ({
        input: { idempotencyKey, ...sides(wallet, value), ...money(wallet, value), ...notes(value) },
      })}
      button="Send"
      done="Sent"
    >
      {toField}
      <AmountField asset={wallet.asset} />
      {memoField}
    </Form>
  );
}

const WithdrawMutation = graphql(
  `
    mutation Withdraw($input: WithdrawInput!) {
      result: withdraw(input: $input) {
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [RefusalFields],
);

export function Withdraw({ wallet }: WalletProps) {
  return (
    <Form
      {...payment("withdraw", wallet)}
      mutation={WithdrawMutation}
      variables={(value, idempotencyKey) => ({
        input: { idempotencyKey, from: { id: wallet.id }, ...money(wallet, value), ...notes(value) },
      })}
      button="Withdraw"
      done="Withdrew"
    >
      <AmountField asset={wallet.asset} />
      {memoField}
    </Form>
  );
}

const DepositMutation = graphql(
  `
    mutation Deposit($input: DepositInput!) {
      result: deposit(input: $input) {
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [RefusalFields],
);

export function Deposit({ wallet }: WalletProps) {
  return (
    <Form
      {...payment("deposit", wallet)}
      mutation={DepositMutation}
      variables={(value, idempotencyKey) => ({
        input: { idempotencyKey, to: { id: wallet.id }, ...money(wallet, value), ...notes(value) },
      })}
      button="Deposit"
      done="Deposited"
    >
      <AmountField asset={wallet.asset} />
      {memoField}
      <Field name="reference" label="Reference" placeholder="Optional, such as the bank's" />
    </Form>
  );
}

const PlaceHoldMutation = graphql(
  `
    mutation PlaceHold($input: PlaceHoldInput!) {
      result: placeHold(input: $input) {
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [RefusalFields],
);

export function PlaceHold({ wallet }: WalletProps) {
  return (
    <Form
      {...payment("hold", wallet)}
      mutation={PlaceHoldMutation}
      variables={(value, idempotencyKey) => ({
        input: { idempotencyKey, ...sides(wallet, value), ...money(wallet, value), ...notes(value) },
      })}
      button="Hold for seven days"
      done="Reserved"
    >
      {toField}
      <AmountField asset={wallet.asset} />
      {memoField}
    </Form>
  );
}

const CreateScheduleMutation = graphql(
  `
    mutation CreateSchedule($input: CreateScheduleInput!) {
      result: createSchedule(input: $input) {
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [RefusalFields],
);

const REPEATS = { MONTH: "Monthly", WEEK: "Weekly", DAY: "Daily" };

export function StandingOrder({ wallet }: WalletProps) {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();

  return (
    <Form
      {...payment("schedule", wallet)}
      mutation={CreateScheduleMutation}
      variables={(value, idempotencyKey) => ({
        input: {
          idempotencyKey,
          legs: [{ transfer: { ...sides(wallet, value), ...money(wallet, value) } }],
          start: value("start"),
          timeZone,
          repeat: value("repeat") ? { unit: value("repeat") as keyof typeof REPEATS } : null,
          ...notes(value),
        },
      })}
      button="Schedule"
      done="Scheduled"
    >
      <div className="pair">
        {toField}
        <AmountField asset={wallet.asset} />
      </div>
      <Field name="start" label="First payment" type="datetime-local" hint={`${timeZone} time`} required />
      <div className="pair">
        <Choice name="repeat" label="Repeat">
          {Object.entries(REPEATS).map(([unit, label]) => (
            <option key={unit} value={unit}>
              {label}
            </option>
          ))}
          <option value="">Never</option>
        </Choice>
        {memoField}
      </div>
    </Form>
  );
}
