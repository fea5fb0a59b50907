import { expect, test } from "vitest";
import { formatAmount, formatMoney, parseAmount } from "../src/money";

test.each([
  ["15000.00", "IDR", 2, "id-ID", "Rp 15.000"],
  ["15000.50", "IDR", 2, "id-ID", "Rp 15.000,50"],
  ["15000.00", "IDR", 2, "en-US", "IDR 15,000"],
  ["-4.20", "USD", 2, "en-US", "-$4.20"],
  ["1.2345", "USD", 4, "en-US", "$1.2345"],
  ["1250", "POINTS", 0, "de-DE", "1.250 POINTS"],
  ["9007199254740993.01", "USD", 2, "en-US", "$9,007,199,254,740,993.01"],
  ["1.000000000000000001", "ETH", 18, "en-US", "1.000000000000000001 ETH"],
])("%s %s at scale %i reads in %s as %s", (amount, code, scale, locale, shown) => {
  expect(formatMoney(amount, { code, scale }, locale).replaceAll("\u00a0", " ")).toBe(shown);
});

test.each([
  ["15.000", 2, "id-ID", "15000.00"],
  ["15.000,5", 2, "id-ID", "15000.50"],
  ["15,000.5", 2, "en-US", "15000.50"],
  [" 15000 ", 2, "en-US", "15000.00"],
  [".5", 2, "en-US", "0.50"],
  ["007", 0, "en-US", "7"],
  ["1 500,25", 2, "fr-FR", "1500.25"],
  ["1'500.25", 2, "de-CH", "1500.25"],
  ["1,50,000", 2, "en-IN", "150000.00"],
  ["1.500", 2, "es-ES", "1500.00"],
  ["9007199254740993.01", 2, "en-US", "9007199254740993.01"],
])("%j at scale %i in %s is understood as %s", (typed, scale, locale, amount) => {
  expect(parseAmount(typed, scale, locale)).toEqual({ amount });
});

test.each([
  ["15.000", 2, "en-US", "Use at most 2 digits after “.”"],
  ["15,000", 2, "id-ID", "Use at most 2 digits after “,”"],
  ["1,5", 2, "en-US", "Write it like 15,000.50"],
  ["1.5", 2, "id-ID", "Write it like 15.000,50"],
  ["0.500", 2, "id-ID", "Write it like 15.000,50"],
  ["1.5", 0, "en-US", "Use a whole number"],
  ["9".repeat(33), 2, "en-US", "That is too large"],
  ...["", " ", ".", "-5", "1e3", "0x10", "1.2.3", "5k", "NaN"].map((typed) => [
    typed,
    0,
    "en-US",
    "Write it like 15,000",
  ]),
])("%j at scale %i in %s is not guessed at", (typed, scale, locale, problem) => {
  expect(parseAmount(typed, scale, locale)).toEqual({ problem });
});

test("every amount that is shown can be typed back exactly", () => {
  let seed = 1;
  const below = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
  const digits = (count) => Array.from({ length: count }, () => below(10)).join("");

  for (const locale of ["en-US", "id-ID", "fr-FR", "de-CH", "en-IN", "es-ES", "pl-PL", "ar-EG", "fa-IR", "ja-JP"]) {
    for (let round = 0; round < 100; round++) {
      const scale = below(19);
      const amount = BigInt(digits(1 + below(34 - scale))) + (scale > 0 ? `.${digits(scale)}` : "");
      expect(parseAmount(formatAmount(amount, scale, locale), scale, locale), locale).toEqual({ amount });
    }
  }
});
