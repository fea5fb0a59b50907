import { graphql } from "../api/graphql";
import { RefusalFields } from "../api/refusal";
import { useViewer } from "../api/viewer";
import { AmountField, Field, Tick } from "../ui/fields";
import { Form, type Values } from "../ui/Form";
import { Facts } from "../ui/layout";
import { Money } from "../ui/text";
import type { WalletProps } from "./fields";

const LIMITS = [
  ["perTransaction", "Per payment"],
  ["perDay", "Per day"],
  ["perMonth", "Per month"],
  ["maxBalance", "Highest balance"],
  ["overdraft", "Overdraft"],
] as const;

const SetLimitsMutation = graphql(
  `
    mutation SetWalletLimits($input: SetWalletLimitsInput!) {
      result: setWalletLimits(input: $input) {
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [RefusalFields],
);

const SetStatusMutation = graphql(
  `
    mutation SetWalletStatus($input: SetWalletStatusInput!) {
      result: setWalletStatus(input: $input) {
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [RefusalFields],
);

export function Limits({ wallet: { id: walletId, asset, limits, status } }: WalletProps) {
  const { mayWrite } = useViewer();
  if (!mayWrite) {
    return (
      <Facts
        facts={LIMITS.map(([name, label]) => [
          label,
          limits[name] ? <Money amount={limits[name]} asset={asset} /> : "No limit",
        ])}
      />
    );
  }

  /** Only what was edited is sent, so that a colleague's change to another limit is not undone. */
  function edits(value: Values) {
    const entered: (readonly [keyof typeof limits, unknown])[] = [
      ...LIMITS.map(([name]) => [name, value(name) || null] as const),
      ["timeZone", value("timeZone")],
      ["acceptsOwnerPayments", !!value("acceptsOwnerPayments")],
    ];
    return Object.fromEntries(entered.filter(([name, next]) => next !== limits[name]));
  }

  return (
    <>
      <Form
        mutation={SetLimitsMutation}
        variables={(value) => ({ input: { walletId, limits: edits(value) } })}
        button="Save limits"
        done="Saved"
      >
        <div className="pair" key={JSON.stringify(limits)}>
          {LIMITS.map(([name, label]) => (
            <AmountField key={name} name={name} label={label} asset={asset} initial={limits[name]} placeholder="None" />
          ))}
          <Field name="timeZone" label="Days begin in" defaultValue={limits.timeZone} required />
          <Tick
            name="acceptsOwnerPayments"
            label="Owners may pay this wallet"
            defaultChecked={limits.acceptsOwnerPayments}
          />
        </div>
      </Form>
      <Form
        mutation={SetStatusMutation}
        variables={() => ({ input: { walletId, status: status === "ACTIVE" ? "FROZEN" : "ACTIVE" } }) as const}
        button={{ ACTIVE: "Freeze wallet", FROZEN: "Unfreeze wallet", CLOSED: "Reopen wallet" }[status]}
      />
    </>
  );
}
