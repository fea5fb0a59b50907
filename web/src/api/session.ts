// The token lives in sessionStorage, so each tab is its own user. Changing user reloads the page, which forgets all else.
const TOKEN = "dompet.token";
const REFUSED = "dompet.refused";

/** A link carries its token in the fragment, which no server sees. It is taken out of the address bar at once. */
function takeTokenFromLink() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!linked) return false;
  sessionStorage.setItem(TOKEN, linked);
  history.replaceState(null, "", location.pathname);
  return true;
}

takeTokenFromLink();
addEventListener("hashchange", () => {
  if (takeTokenFromLink()) location.reload();
});

export const token = sessionStorage.getItem(TOKEN);

/** The headers of an HTTP request, and also the init payload of a WebSocket. */
export const authorization: Record<string, string> = token ? { Authorization: `Bearer ${token}` } : {};

/** Whether the last session ended because the gateway refused its token. */
export const tokenWasRefused = sessionStorage.getItem(REFUSED) === "true";

export function signIn(pasted: string) {
  sessionStorage.setItem(TOKEN, pasted);
  location.reload();
}

export function signOut({ refused = false } = {}) {
  sessionStorage.removeItem(TOKEN);
  sessionStorage.setItem(REFUSED, String(refused));
  if (!refused) history.replaceState(null, "", location.pathname);
  location.reload();
}

export const socketUrl = `${location.origin.replace(/^http/, "ws")}/graphql`;
