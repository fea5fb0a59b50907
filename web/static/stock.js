// Runs on gqlgen's stock page just before GraphiQL starts, and signs it in from /playground#token=T.
/* global GraphiQL, URLSearchParams, addEventListener, history, location, sessionStorage */
{
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  if (linked) {
    sessionStorage.setItem("dompet.token", linked);
    history.replaceState(null, "", location.pathname);
  }
  addEventListener("hashchange", () => location.reload());

  const token = sessionStorage.getItem("dompet.token");
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const { createFetcher } = GraphiQL;
  GraphiQL.createFetcher = (options) => createFetcher({ ...options, headers, wsConnectionParams: headers });

  GraphiQL.defaultProps = {
    defaultQuery: `# To sign in, open /playground#token=T. \`dompet token\` prints a token.
query MyWallets {
  viewer {
    subject
    roles
  }
  wallets {
    nodes {
      id
      owner
      asset {
        code
      }
      balance
      available
    }
  }
}
`,
  };
}
