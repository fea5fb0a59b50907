import { graphql, type ResultOf } from "../api/graphql";

export const WalletFields = graphql(`
  fragment WalletFields on Wallet {
    id
    owner
    name
    status
    balance
    held
    available
    asset {
      code
      name
      scale
      ownersMayWithdraw
      ownersMayTransfer
    }
    limits {
      overdraft
      maxBalance
      perTransaction
      perDay
      perMonth
      timeZone
      acceptsOwnerPayments
    }
  }
`);

export interface WalletProps {
  wallet: ResultOf<typeof WalletFields>;
}
