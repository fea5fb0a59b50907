import { graphql } from "../api/graphql";
import { useViewer } from "../api/viewer";
import { formatMoney, type Asset } from "../money";
import { link } from "../route";

export const AssetFields = graphql(`
  fragment AssetFields on Asset {
    code
    name
    scale
  }
`);

const currencies = new Intl.DisplayNames(navigator.language, { type: "currency" });

/** A built-in currency is named by its code, so the browser gives it a name in the viewer's language. */
export function assetName({ code, name }: { code: string; name: string }) {
  return name === code && /^[A-Z]{3}$/.test(code) ? (currencies.of(code) ?? code) : name;
}

export function walletName({ name, asset }: { name: string; asset: { code: string; name: string } }) {
  return name === "main" ? assetName(asset) : `${assetName(asset)} · ${name}`;
}

/** With `signed`, money that arrived shows a plus and turns green. */
export function Money({ amount, asset, signed }: { amount: string; asset: Asset; signed?: boolean }) {
  const arrived = signed && !amount.startsWith("-");
  return (
    <data className={arrived ? "money arrived" : "money"} value={amount}>
      {arrived && "+"}
      {formatMoney(amount, asset)}
    </data>
  );
}

const dateTime = new Intl.DateTimeFormat(navigator.language, { dateStyle: "medium", timeStyle: "short" });

export const Time = ({ at }: { at: string }) => <time dateTime={at}>{dateTime.format(new Date(at))}</time>;

/** "AT_LEAST_ONCE" as "At least once". */
export const words = (value: string) => value.charAt(0) + value.slice(1).toLowerCase().replaceAll("_", " ");

const TONES = {
  good: ["ACTIVE", "CAPTURED", "POSTED", "DELIVERED", "ENABLED"],
  warn: ["PENDING", "PAUSED", "RETRYING", "UNCERTAIN", "FROZEN"],
  bad: ["REFUSED", "FAILED"],
};

export function Badge({ status }: { status: string }) {
  const [tone = ""] = Object.entries(TONES).find(([, statuses]) => statuses.includes(status)) ?? [];
  return <span className={`badge ${tone}`}>{words(status)}</span>;
}

/** An initial on a colour that follows from the name. */
export function Avatar({ name }: { name: string }) {
  const letters = Array.from(name);
  const hue = letters.reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  return (
    <span className="avatar" style={{ "--hue": hue } as object} aria-hidden>
      {letters[0]}
    </span>
  );
}

interface Sides {
  from: { owner: string } | null;
  to: { owner: string } | null;
}

export const between = ({ from, to }: Sides) => `${from?.owner ?? "Outside"} → ${to?.owner ?? "Outside"}`;

/** One side of a payment, linked if the viewer may open that wallet. */
export function Party({ party }: { party: { walletId: string; owner: string } | null }) {
  const { subject, mayRead } = useViewer();
  if (!party) return "Outside";
  return mayRead || party.owner === subject ? <a href={link("wallets", party.walletId)}>{party.owner}</a> : party.owner;
}
