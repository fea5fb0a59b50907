import { CloseCode, createClient as createSocket } from "graphql-ws";
import { Client, fetchExchange, subscriptionExchange, type CombinedError } from "urql";
import { refresh } from "./live";
import { authorization, signOut, socketUrl } from "./session";
import { signal } from "./signal";

const ANSWER_TIMEOUT_MS = 30_000;
const MAX_RECONNECT_WAIT_MS = 10_000;

export const online = signal(true);

/** `fetch` as the signed-in user. A refused token ends the session. */
export async function fetchSignedIn(url: RequestInfo | URL, init: RequestInit = {}) {
  const response = await fetch(url, { ...init, headers: { ...(init.headers as object), ...authorization } });
  if (response.status === 401) signOut({ refused: true });
  return response;
}

/** Queries and mutations go over HTTP, subscriptions over one WebSocket. Nothing is cached: balances move. */
export function connect() {
  const socket = createSocket({
    url: socketUrl,
    connectionParams: authorization,
    lazy: false,
    retryAttempts: Infinity,
    shouldRetry: () => true,
    retryWait: (tries) => sleep(Math.min(500 * 2 ** tries, MAX_RECONNECT_WAIT_MS) * (0.5 + Math.random() / 2)),
    on: { connected: onConnected, closed: onClosed },
  });
  addEventListener("offline", () => socket.terminate());

  return new Client({
    url: "/graphql",
    fetch: (url, init) => {
      const signals = [AbortSignal.timeout(ANSWER_TIMEOUT_MS), ...(init?.signal ? [init.signal] : [])];
      return fetchSignedIn(url, { ...init, signal: AbortSignal.any(signals) });
    },
    exchanges: [
      fetchExchange,
      subscriptionExchange({
        forwardSubscription: ({ query = "", variables }) => ({
          subscribe: (sink) => ({ unsubscribe: socket.subscribe({ query, variables }, sink) }),
        }),
      }),
    ],
  });
}

function onClosed(event: unknown) {
  if ((event as { code?: CloseCode }).code === CloseCode.Forbidden) signOut({ refused: true });
  else online.set(false);
}

/** Reading again catches up with what happened while the socket was down. */
function onConnected() {
  online.set(true);
  refresh();
}

const sleep = (ms: number) => new Promise<void>((wake) => setTimeout(wake, ms));

/** Why a request got no answer. */
export function explainFailure(error?: CombinedError) {
  return error?.graphQLErrors[0]?.message ?? "Dompet cannot be reached";
}
