import { useEffect, useState } from "react";
import { useClient, useQuery, type AnyVariables, type CombinedError, type DocumentInput } from "urql";
import { graphql } from "./graphql";
import { signal } from "./signal";

const REFRESH_GAP_MS = 150;

const revision = signal(0);

/** Makes every query on the page read again. */
export function refresh() {
  revision.set(revision.get() + 1);
}

export interface Live<Data> {
  /** The last answer, kept while a later read is under way or has failed. */
  data: Data | undefined;
  error: CombinedError | undefined;
}

/** A query that reads again after each `refresh`. A burst of changes costs one more read, and none is missed. */
export function useLive<Data, Variables extends AnyVariables>(
  query: DocumentInput<Data, Variables>,
  variables: Variables,
): Live<Data> {
  const [result, readAgain] = useQuery({ query, variables });
  const [data, setData] = useState(result.data);
  if (result.data && result.data !== data) setData(result.data);

  const [seen, setSeen] = useState(revision.get);
  const due = revision.use() !== seen && !result.fetching;
  useEffect(() => {
    if (!due) return;
    const timer = setTimeout(() => {
      setSeen(revision.get());
      readAgain({ requestPolicy: "network-only" });
    }, REFRESH_GAP_MS);
    return () => clearTimeout(timer);
  }, [due, readAgain]);

  return { data, error: result.error };
}

const WalletChanged = graphql(`
  subscription WalletChanged($owner: String!) {
    walletChanged(owner: $owner) {
      id
      version
    }
  }
`);

/** Refreshes the page whenever one of the owner's wallets changes. */
export function useWalletChanges(owner: string) {
  const client = useClient();
  useEffect(() => {
    const changes = client.subscription(WalletChanged, { owner }).subscribe(refresh);
    return () => changes.unsubscribe();
  }, [client, owner]);
}
