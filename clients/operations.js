import { randomUUID } from "node:crypto";

export const BALANCE = `query Balance { wallet(asset: "USD") { id balance } }`;

export const TRANSFER = `mutation Transfer($input: TransferInput!) {
  transfer(input: $input) {
    transaction { id }
    wallets { id balance }
    error { __typename code ... on InsufficientBalance { available requested } }
  }
}`;

export const budiPaysSiti = (amount) => ({
  input: { idempotencyKey: randomUUID(), from: { owner: "budi" }, to: { owner: "siti" }, asset: "USD", amount },
});

export const insufficientBalance = (available, requested) => ({
  __typename: "InsufficientBalance",
  code: "INSUFFICIENT_BALANCE",
  available,
  requested,
});
