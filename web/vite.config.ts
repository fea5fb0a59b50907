import { defineConfig } from "vitest/config";

const gateway = "http://127.0.0.1:8080";

export default defineConfig({
  build: {
    outDir: "static/build",
    assetsInlineLimit: 0, // The console's Content-Security-Policy admits no data: URLs.
    chunkSizeWarningLimit: 1000, // GraphiQL, which loads apart.
    reportCompressedSize: false,
    rolldownOptions: {
      input: { console: "index.html", playground: "playground.html" },
      checks: { moduleLevelDirective: false },
    },
  },
  server: { proxy: { "/graphql": { target: gateway, ws: true }, "/wallets": gateway } },
  test: {
    testTimeout: 90_000,
    hookTimeout: 90_000,
    fileParallelism: false,
    isolate: false,
    expect: { poll: { timeout: 30_000 } },
  },
});
