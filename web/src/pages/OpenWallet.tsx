import { useEffect } from "react";
import { graphql } from "../api/graphql";
import { useLive, useWalletChanges } from "../api/live";
import { RefusalFields } from "../api/refusal";
import { useViewer } from "../api/viewer";
import { link } from "../route";
import { Field } from "../ui/fields";
import { Form } from "../ui/Form";
import { Heading, Loaded } from "../ui/layout";

const FirstWalletQuery = graphql(`
  query FirstWallet {
    wallets(first: 1) {
      nodes {
        id
      }
    }
  }
`);

/** Where an owner starts: at their first wallet or, until they have one, at the form that opens it. */
export function FirstWallet() {
  const live = useLive(FirstWalletQuery, {});
  const id = live.data?.wallets.nodes[0]?.id;
  useWalletChanges(useViewer().subject);
  useEffect(() => {
    if (id) location.replace(link("wallets", id));
  }, [id]);

  return <Loaded live={live}>{() => !id && <OpenWallet title="Open your first wallet" />}</Loaded>;
}

const OpenWalletMutation = graphql(
  `
    mutation OpenWallet($input: OpenWalletInput!) {
      result: openWallet(input: $input) {
        wallet {
          id
        }
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [RefusalFields],
);

export function OpenWallet({ title = "Open a wallet" }) {
  const { mayWrite } = useViewer();

  return (
    <div className="stack narrow">
      <Heading title={title} />
      <div className="card">
        <Form
          mutation={OpenWalletMutation}
          variables={(value) => ({
            input: { asset: value("asset"), owner: value("owner") || null, name: value("name") || "main" },
          })}
          button="Open wallet"
          onDone={({ wallet }) => wallet && location.assign(link("wallets", wallet.id))}
        >
          {mayWrite && <Field name="owner" label="Owner" hint="The subject of their token." required />}
          <Field name="asset" label="Asset" hint="A currency code such as IDR, or a defined asset." required />
          {mayWrite && <Field name="name" label="Name" placeholder="main" />}
        </Form>
      </div>
    </div>
  );
}
