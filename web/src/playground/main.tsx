import "graphiql/style.css";
import "./style.css";

import { createGraphiQLFetcher } from "@graphiql/toolkit";
import CodeMirror from "codemirror";
import { GraphiQL } from "graphiql";
import { createClient } from "graphql-ws";
import { createRoot } from "react-dom/client";
import { authorization, socketUrl, token } from "../api/session";

// GraphiQL leaves its text areas without a name.
Object.assign(CodeMirror.defaults as object, { screenReaderLabel: "Editor" });

const examples = import.meta.glob<string>("./examples/*.graphql", { query: "?raw", import: "default", eager: true });

const fetcher = createGraphiQLFetcher({
  url: "/graphql",
  headers: authorization,
  enableIncrementalDelivery: false,
  wsClient: createClient({ url: socketUrl, connectionParams: authorization }),
});

createRoot(document.body).render(
  <GraphiQL
    fetcher={fetcher}
    defaultTabs={Object.values(examples).map((query) => ({ query }))}
    defaultEditorToolsVisibility={false}
  >
    <GraphiQL.Logo>
      <a href="/">{token ? "Console" : "Sign in"}</a>
    </GraphiQL.Logo>
  </GraphiQL>,
);
