import { signal } from "./api/signal";

// Pages live in the fragment, as in #/wallets/ID/send, so the gateway serves one document.

function parse() {
  try {
    return location.hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return ["malformed"];
  }
}

export const route = signal(parse());
addEventListener("hashchange", () => route.set(parse()));

export const link = (...steps: string[]) => `#/${steps.map(encodeURIComponent).join("/")}`;
