import { useEffect } from "react";
import { online } from "./api/client";
import { graphql } from "./api/graphql";
import { refresh, useLive } from "./api/live";
import { signOut } from "./api/session";
import { useViewer, ViewerContext, viewerOf, type Viewer } from "./api/viewer";
import logo from "./logo.svg";
import { Assets } from "./pages/Assets";
import { Find } from "./pages/Find";
import { FirstWallet, OpenWallet } from "./pages/OpenWallet";
import { Overview } from "./pages/Overview";
import { Schedule, Schedules } from "./pages/Schedules";
import { Transaction } from "./pages/Transaction";
import { Wallet } from "./pages/Wallet";
import { Webhooks } from "./pages/Webhooks";
import { link, route } from "./route";
import { Loaded, NotFound, Tabs } from "./ui/layout";
import { Avatar } from "./ui/text";

/** Wallets push their changes. Schedules, deliveries and the list of all transactions are polled. */
const POLL_MS = 10_000;

const ViewerQuery = graphql(`
  query Viewer {
    viewer {
      subject
      roles
    }
  }
`);

export function App() {
  const live = useLive(ViewerQuery, {});
  const connected = online.use();
  useEffect(() => {
    const timer = setInterval(() => document.hidden || refresh(), POLL_MS);
    return () => clearInterval(timer);
  }, []);

  return (
    <>
      <Header viewer={live.data && viewerOf(live.data.viewer)} />
      <main>
        {!connected && (
          <p className="notice warn" role="status">
            You are offline, so these figures may be out of date. Reconnecting…
          </p>
        )}
        <Loaded live={live}>
          {({ viewer }) => (
            <ViewerContext value={viewerOf(viewer)}>
              <Page />
            </ViewerContext>
          )}
        </Loaded>
      </main>
    </>
  );
}

function Page() {
  const [page = "", id = "", detail] = route.use();
  const { mayRead } = useViewer();
  useEffect(() => {
    scrollTo(0, 0);
  }, [page, id]);

  switch (page) {
    case "":
      return mayRead ? <Overview /> : <FirstWallet />;
    case "wallets":
      return id ? <Wallet id={id} action={detail} /> : <OpenWallet />;
    case "transactions":
      return <Transaction key={id} id={id} />;
    case "find":
      return <Find key={link(id, detail ?? "")} text={id} keyOwner={detail} />;
    case "schedules":
      return id ? <Schedule key={id} id={id} /> : <Schedules />;
    case "assets":
      return <Assets code={id} />;
    case "webhooks":
      return <Webhooks />;
    default:
      return <NotFound what="page" />;
  }
}

function Header({ viewer }: { viewer?: Viewer }) {
  const [page = ""] = route.use();
  const section = ["schedules", "assets", "webhooks"].includes(page) ? page : "";

  return (
    <header className="top">
      <a className="brand" href={link()}>
        <img src={logo} alt="" /> Dompet
      </a>
      <Tabs
        label="Pages"
        current={link(section)}
        links={[
          viewer && [link(), viewer.mayRead ? "Overview" : "Wallets"],
          viewer && [link("schedules"), viewer.mayRead ? "Schedules" : "Standing orders"],
          viewer?.mayRead && [link("assets"), "Assets"],
          viewer?.isAdmin && [link("webhooks"), "Webhooks"],
          ["/playground", "GraphiQL"],
        ]}
      />
      <div className="who">
        {viewer && <Avatar name={viewer.subject} />}
        <b>{viewer?.subject}</b>
        <button onClick={() => signOut()}>Sign out</button>
      </div>
    </header>
  );
}
