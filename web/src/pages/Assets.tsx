import { graphql } from "../api/graphql";
import { useLive } from "../api/live";
import { RefusalFields } from "../api/refusal";
import { useViewer } from "../api/viewer";
import { link } from "../route";
import { Field, Tick } from "../ui/fields";
import { Form } from "../ui/Form";
import { Card, Heading, Loaded, Row, Rows } from "../ui/layout";
import { assetName, Avatar } from "../ui/text";

const AssetsQuery = graphql(`
  query Assets {
    assets {
      code
      name
      scale
      ownersMayTransfer
      ownersMayWithdraw
    }
  }
`);

const DefineAssetMutation = graphql(
  `
    mutation DefineAsset($input: DefineAssetInput!) {
      result: defineAsset(input: $input) {
        error {
          ...RefusalFields
        }
      }
    }
  `,
  [RefusalFields],
);

export function Assets({ code }: { code: string }) {
  const live = useLive(AssetsQuery, {});
  const { isAdmin } = useViewer();
  const edited = live.data?.assets.find((asset) => asset.code === code);

  return (
    <>
      <Heading title="Assets" />
      <div className="columns">
        <Card title="Defined or in use">
          <Loaded live={live}>
            {({ assets }) => (
              <Rows empty="None yet. ISO 4217 currencies are built in, and show here once they are used.">
                {assets.map(({ code, name, scale, ownersMayTransfer, ownersMayWithdraw }) => {
                  const rights = [ownersMayTransfer && "send", ownersMayWithdraw && "withdraw"].filter(Boolean);
                  return (
                    <Row
                      key={code}
                      icon={<Avatar name={code} />}
                      title={assetName({ code, name })}
                      href={isAdmin ? link("assets", code) : undefined}
                      detail={rights.length > 0 ? `Owners may ${rights.join(" and ")}` : "Only services may move it"}
                      value={<b>{code}</b>}
                      note={scale === 0 ? "Whole units" : `Scale ${scale}`}
                    />
                  );
                })}
              </Rows>
            )}
          </Loaded>
        </Card>
        {isAdmin && (
          <Card
            key={edited?.code}
            title={edited ? `Change ${edited.code}` : "Define an asset"}
            tools={edited && <a href={link("assets")}>Define another</a>}
          >
            <Form
              mutation={DefineAssetMutation}
              variables={(value) => ({
                input: {
                  code: value("code"),
                  name: value("name") || null,
                  scale: Number(value("scale")),
                  ownersMayTransfer: !!value("ownersMayTransfer"),
                  ownersMayWithdraw: !!value("ownersMayWithdraw"),
                },
              })}
              summary={(value) => value("code").toUpperCase()}
              button="Save asset"
              question={edited ? undefined : "Its code and decimal places can never be changed. Define it?"}
              done="Saved"
            >
              <div className="pair">
                <Field
                  name="code"
                  label="Code"
                  placeholder="POINTS"
                  defaultValue={edited?.code}
                  readOnly={!!edited}
                  required
                />
                <Field
                  name="scale"
                  label="Decimal places"
                  type="number"
                  min={0}
                  max={18}
                  defaultValue={edited?.scale}
                  required
                />
              </div>
              <Field name="name" label="Name" placeholder="Loyalty points" defaultValue={edited?.name} />
              <Tick name="ownersMayTransfer" label="Owners may send it" defaultChecked={edited?.ownersMayTransfer} />
              <Tick
                name="ownersMayWithdraw"
                label="Owners may withdraw it"
                defaultChecked={edited?.ownersMayWithdraw}
              />
            </Form>
          </Card>
        )}
      </div>
    </>
  );
}
