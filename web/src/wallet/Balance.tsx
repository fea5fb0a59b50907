import "uplot/dist/uPlot.min.css";

import { useEffect, useRef, useState } from "react";
import Plot from "uplot";
import { graphql } from "../api/graphql";
import { useLive } from "../api/live";
import { isZero } from "../money";
import { Facts } from "../ui/layout";
import { Badge, Money, Time, walletName } from "../ui/text";
import type { WalletProps } from "./fields";

const HistoryQuery = graphql(`
  query BalanceHistory($id: ID!) {
    wallet(id: $id) {
      entries(first: 60) {
        nodes {
          sequence
          balanceAfter
          createdAt
        }
      }
    }
  }
`);

export function Balance({ wallet }: WalletProps) {
  const { asset } = wallet;
  const entries = useLive(HistoryQuery, { id: wallet.id }).data?.wallet?.entries.nodes;
  const [sequence, setSequence] = useState<number>();
  const pointed = entries?.find((entry) => entry.sequence === sequence);

  return (
    <section className="balance" aria-label="Balance">
      <header>
        <h2>{walletName(wallet)}</h2>
        {wallet.status !== "ACTIVE" && <Badge status={wallet.status} />}
      </header>
      <p className="figure" aria-live="polite">
        <Money amount={wallet.balance} asset={asset} />
      </p>
      <Facts
        facts={[
          ["Available", <Money amount={wallet.available} asset={asset} />],
          ["On hold", !isZero(wallet.held) && <Money amount={wallet.held} asset={asset} />],
        ]}
      />
      <Chart entries={entries} onPoint={setSequence} />
      <small>
        {pointed ? (
          <>
            <Money amount={pointed.balanceAfter} asset={asset} /> on <Time at={pointed.createdAt} />
          </>
        ) : entries?.length ? (
          "Balance after each recent entry"
        ) : (
          entries && "No money has moved yet"
        )}
      </small>
    </section>
  );
}

const LINE = "#7fe3b9";
const compact = new Intl.NumberFormat(navigator.language, { notation: "compact", maximumSignificantDigits: 4 });

interface ChartProps {
  /** Newest first. */
  entries?: { sequence: number; balanceAfter: string }[];
  onPoint: (sequence?: number) => void;
}

function Chart({ entries, onPoint }: ChartProps) {
  const frame = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const element = frame.current;
    if (!element || !entries?.length) return;
    const points = entries.toReversed();
    if (points.length === 1) points.unshift({ sequence: 0, balanceAfter: "0" });
    const size = () => ({ width: element.clientWidth, height: element.clientHeight });

    const plot = new Plot(
      {
        ...size(),
        padding: [12, 6, 10, 0],
        legend: { show: false },
        cursor: { y: false, drag: { x: false } },
        scales: { x: { time: false } },
        series: [{}, { stroke: LINE, width: 2, fill: `${LINE}22`, points: { show: false } }],
        axes: [
          { show: false },
          {
            stroke: "#b4d8ca",
            font: `11px ${getComputedStyle(element).fontFamily}`,
            grid: { stroke: "#ffffff14", width: 1 },
            ticks: { show: false },
            space: 36,
            values: (_, ticks) => ticks.map((tick) => compact.format(tick)),
          },
        ],
        hooks: { setCursor: [({ cursor }) => onPoint(points[cursor.idx ?? -1]?.sequence)] },
      },
      // The one place where an amount becomes a float: it is only drawn.
      [points.map((point) => point.sequence), points.map((point) => Number(point.balanceAfter))],
      element,
    );
    const resizes = new ResizeObserver(() => plot.setSize(size()));
    resizes.observe(element);

    return () => {
      resizes.disconnect();
      plot.destroy();
    };
  }, [entries, onPoint]);

  return <div ref={frame} className="chart" role="img" aria-label="Chart of the balances that the statement lists" />;
}
