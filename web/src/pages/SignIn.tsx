import { signIn, tokenWasRefused } from "../api/session";
import logo from "../logo.svg";
import { Field } from "../ui/fields";

export function SignIn() {
  return (
    <main className="sign-in">
      <img src={logo} alt="" />
      <h1>Sign in to Dompet</h1>
      <form className="card form" action={(fields) => signIn((fields.get("token") as string).trim())}>
        {tokenWasRefused && (
          <p className="notice warn" role="alert">
            Your token has expired or is not valid. Sign in with a new one.
          </p>
        )}
        <Field
          name="token"
          label="Token"
          type="password"
          placeholder="eyJhbGciOi…"
          pattern="\s*[\w\-]+\.[\w\-]+\.[\w\-]+\s*"
          title="A JWT: three parts with dots between them"
          hint="It stays in this tab."
          required
          autoFocus
        />
        <button className="primary">Sign in</button>
      </form>
      <p>
        <code>dompet token --sub budi</code> prints a token.
        <br />
        <code>dompet serve --dev</code> prints links that sign you in.
      </p>
    </main>
  );
}
