// Amounts are decimal strings from the keyboard to the gateway and back. A float would round them past 15 digits.

export interface Asset {
  code: string;
  scale: number;
}

const MAX_DIGITS = 34;
const CURRENCIES = new Set(Intl.supportedValuesOf("currency"));

/** `Intl.NumberFormat` formats a decimal string exactly, however long it is. */
function format(amount: string, locale: string, options: Intl.NumberFormatOptions) {
  return new Intl.NumberFormat(locale, { numberingSystem: "latn", ...options }).format(amount as `${number}`);
}

function decimals(scale: number): Intl.NumberFormatOptions {
  return { minimumFractionDigits: scale, maximumFractionDigits: scale, trailingZeroDisplay: "stripIfInteger" };
}

/** "15000.00" of IDR is "Rp 15.000" in Indonesia and "IDR 15,000" in the United States. */
export function formatMoney(amount: string, { code, scale }: Asset, locale = navigator.language) {
  return CURRENCIES.has(code)
    ? format(amount, locale, { ...decimals(scale), style: "currency", currency: code })
    : `${formatAmount(amount, scale, locale)}\u00a0${code}`;
}

/** The number alone, as `parseAmount` reads it. */
export function formatAmount(amount: string, scale: number, locale = navigator.language) {
  return format(amount, locale, decimals(scale));
}

export type Parsed = { amount: string; problem?: never } | { amount?: never; problem: string };

/**
 * Reads what a person typed, by the rules of their locale, into the API's form: "15.000,5" is "15000.50" in Indonesia.
 * It never guesses. A separator out of place is a problem, because "1,5" could be one and a half or fifteen.
 */
export function parseAmount(typed: string, scale: number, locale = navigator.language): Parsed {
  const point = format("0.5", locale, {}).charAt(1);
  const [whole = "", fraction = "", ...extra] = onKeyboard(typed.trim()).split(point);
  const digits = whole.replace(/\D/g, "");
  const grouped = onKeyboard(format(digits, locale, { useGrouping: "always" }));

  if (extra.length > 0 || !/^\d*$/.test(fraction) || digits + fraction === "" || ![digits, grouped].includes(whole)) {
    return { problem: `Write it like ${formatAmount(scale > 0 ? "15000.5" : "15000", scale, locale)}` };
  }
  if (fraction.length > scale) {
    return { problem: scale > 0 ? `Use at most ${scale} digits after “${point}”` : "Use a whole number" };
  }
  const units = BigInt(digits).toString();
  if (units.length + scale > MAX_DIGITS) return { problem: "That is too large" };
  return { amount: scale > 0 ? `${units}.${fraction.padEnd(scale, "0")}` : units };
}

/** Locales group with narrow spaces and curly apostrophes; people type plain ones. */
function onKeyboard(text: string) {
  return text.replace(/\s/g, " ").replaceAll("’", "'");
}

export const isZero = (amount: string) => !/[1-9]/.test(amount);
