import { useState, type ReactNode } from "react";
import { explainFailure, online } from "../api/client";
import { graphql, type ResultOf } from "../api/graphql";
import { refresh, type Live } from "../api/live";
import { link } from "../route";

export function Heading({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <header className="heading">
      <title>{`${title} · Dompet`}</title>
      <h1>{title}</h1>
      {children}
    </header>
  );
}

export function Card({ title, tools, children }: { title: string; tools?: ReactNode; children: ReactNode }) {
  return (
    <section className="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

type Tab = [href: string, label: string];

export function Tabs({
  label,
  current,
  links,
}: {
  label: string;
  current: string;
  links: (Tab | false | undefined)[];
}) {
  return (
    <nav className="tabs" aria-label={label}>
      {links
        .filter((tab) => !!tab)
        .map(([href, text]) => (
          <a key={href} href={href} aria-current={href === current ? "page" : undefined}>
            {text}
          </a>
        ))}
    </nav>
  );
}

/** The loading and failed states of a query. Offline, one notice above the page speaks for all that have data. */
export function Loaded<Data>({ live, children }: { live: Live<Data>; children: (data: Data) => ReactNode }) {
  const { data, error } = live;
  const connected = online.use();

  return (
    <>
      {error && (connected || !data) && (
        <p className="notice bad" role="alert">
          {explainFailure(error)} <button onClick={refresh}>Reload</button>
        </p>
      )}
      {data ? children(data) : !error && <p className="loading" role="status" aria-label="Loading" />}
    </>
  );
}

export function NotFound({ what }: { what: string }) {
  return (
    <Heading title={`No such ${what}`}>
      <p>
        It does not exist, or this token may not read it. <a href={link()}>Go to the start</a>
      </p>
    </Heading>
  );
}

export function Rows({ empty, children }: { empty: string; children: ReactNode[] }) {
  return children.length > 0 ? <ul className="rows">{children}</ul> : <p className="empty">{empty}</p>;
}

interface RowProps {
  icon?: ReactNode;
  title: ReactNode;
  href?: string;
  detail?: ReactNode;
  value?: ReactNode;
  note?: ReactNode;
  /** Buttons and the like, on a line of their own. */
  children?: ReactNode;
}

export function Row({ icon, title, href, detail, value, note, children }: RowProps) {
  return (
    <li>
      {icon}
      <div className="what">
        {href ? <a href={href}>{title}</a> : <b>{title}</b>}
        <small>{detail}</small>
      </div>
      <div className="value">
        {value}
        <small>{note}</small>
      </div>
      {children && <div className="more">{children}</div>}
    </li>
  );
}

/** Named facts. Those with no value are left out. */
export function Facts({ facts }: { facts: [name: string, value: ReactNode][] }) {
  return (
    <dl className="facts">
      {facts
        .filter(([, value]) => Boolean(value))
        .map(([name, value], index) => (
          <div key={index}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export const PageFields = graphql(`
  fragment PageFields on PageInfo {
    hasNextPage
    endCursor
  }
`);

/** Cursors only lead forward, so going back means remembering the ones that led here. */
export function usePaging() {
  const [cursors, setCursors] = useState<(string | null)[]>([]);
  return { after: cursors.at(-1), cursors, setCursors };
}

export function Pager({ paging, page }: { paging: ReturnType<typeof usePaging>; page: ResultOf<typeof PageFields> }) {
  const { after, cursors, setCursors } = paging;
  if (cursors.length === 0 && !page.hasNextPage) return null;

  return (
    <footer className="pager">
      <button disabled={cursors.length === 0} onClick={() => setCursors(cursors.slice(0, -1))}>
        Previous
      </button>
      <small>Page {cursors.length + 1}</small>
      <button
        disabled={!page.hasNextPage}
        onClick={() => page.endCursor !== after && setCursors([...cursors, page.endCursor])}
      >
        Next
      </button>
    </footer>
  );
}
