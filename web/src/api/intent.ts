import type { Viewer } from "./viewer";

/** One thing that the user asked for, exactly as it is sent, idempotency key included. */
export interface Intent<Variables> {
  variables: Variables;
  /** What it does, such as "Rp 15.000 to siti". */
  summary: string;
}

/** 128 random bits. Unlike `crypto.randomUUID`, this also works on a page served over plain HTTP. */
export function newIdempotencyKey() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Where a form keeps its intent from just before sending until a definite answer.
 * It outlives a reload and a closed tab, so that trying again sends the same key and pays once.
 */
export function intentSlot<Variables>({ subject, mayWrite }: Viewer, form: string) {
  // The write role has keys of its own, so a retry with or without it would be another payment.
  const name = JSON.stringify(["dompet.intent", subject, mayWrite, form]);
  return {
    read: () => JSON.parse(localStorage.getItem(name) ?? "null") as Intent<Variables> | null,
    // Tabs share the slot, so neither of these touches an intent that another tab has put there since.
    keep(intent: Intent<Variables>) {
      if (!localStorage.getItem(name)) localStorage.setItem(name, JSON.stringify(intent));
    },
    clear(intent: Intent<Variables>) {
      if (localStorage.getItem(name) === JSON.stringify(intent)) localStorage.removeItem(name);
    },
  };
}
