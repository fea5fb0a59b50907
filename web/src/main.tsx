import "@fontsource-variable/plus-jakarta-sans";
import "./style/base.css";
import "./style/forms.css";
import "./style/lists.css";
import "./style/wallet.css";

import { createRoot } from "react-dom/client";
import { Provider } from "urql";
import { connect } from "./api/client";
import { token } from "./api/session";
import { App } from "./App";
import { SignIn } from "./pages/SignIn";

createRoot(document.body).render(
  token ? (
    <Provider value={connect()}>
      <App />
    </Provider>
  ) : (
    <SignIn />
  ),
);
