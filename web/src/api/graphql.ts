import { initGraphQLTada } from "gql.tada";
import type { introspection } from "./graphql-env";

/** Parses a document and infers its types from the schema. `npm run generate` refreshes and checks them. */
export const graphql = initGraphQLTada<{
  introspection: introspection;
  disableMasking: true;
  scalars: {
    ID: string;
    Amount: string;
    DateTime: string;
    LocalDateTime: string;
    Long: number;
    Metadata: Record<string, string>;
  };
}>();

export type { ResultOf } from "gql.tada";
