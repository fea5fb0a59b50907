import { formatMoney, type Asset } from "../money";
import { graphql, type ResultOf } from "./graphql";

export const RefusalFields = graphql(`
  fragment RefusalFields on Refusal {
    __typename
    code
    message
    ... on InsufficientBalance {
      available
    }
    ... on LimitExceeded {
      limit
      remaining
    }
    ... on InvalidInput {
      field
    }
  }
`);

export type Refusal = ResultOf<typeof RefusalFields>;

const FIELD_AT_FAULT: Partial<Record<Refusal["code"], string>> = {
  INSUFFICIENT_BALANCE: "amount",
  LIMIT_EXCEEDED: "amount",
  BALANCE_OVERFLOW: "amount",
  EXCEEDS_HOLD: "amount",
  EXCEEDS_REFUNDABLE: "amount",
  NOT_FOUND: "to",
  SAME_WALLET: "to",
  UNKNOWN_ASSET: "asset",
  SCALE_FIXED: "scale",
};

/** The names that the field at fault may have in a form: each step of a path such as legs.0.transfer.amount. */
export function fieldsAtFault(refusal: Refusal): string[] {
  const path = refusal.__typename === "InvalidInput" ? refusal.field : FIELD_AT_FAULT[refusal.code];
  return path?.split(".") ?? [];
}

const ROOM_UNDER = {
  PER_TRANSACTION: (room: string) => `One payment can be at most ${room}`,
  PER_DAY: (room: string) => `Only ${room} of today's limit is left`,
  PER_MONTH: (room: string) => `Only ${room} of this month's limit is left`,
  MAX_BALANCE: (room: string) => `That wallet has room for only ${room}`,
};

/** A refusal in words, with its amounts in the viewer's locale. */
export function explainRefusal(refusal: Refusal, asset?: Asset): string {
  if (asset && refusal.__typename === "InsufficientBalance") {
    return `Only ${formatMoney(refusal.available, asset)} is available`;
  }
  if (asset && refusal.__typename === "LimitExceeded" && refusal.remaining !== null) {
    return ROOM_UNDER[refusal.limit](formatMoney(refusal.remaining, asset));
  }
  if (refusal.code === "WALLET_FROZEN") return "The paying wallet is frozen, so no money can leave it";
  return refusal.message.charAt(0).toUpperCase() + refusal.message.slice(1);
}
