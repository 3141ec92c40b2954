import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import manifest from "./package.json" with { type: "json" };
import { libraryTypes } from "./scripts/library-types.ts";

/**
 * What loads together is one file, where the bundler would make over a hundred. Each takes the modules that match,
 * and all that they import and no earlier one has.
 */
const CHUNKS = [
  { name: "version", test: /src.cli.exit\.ts$|package\.json$/ },
  { name: "library", test: /src.library.index\.ts$/ },
  { name: "commands", test: /src.cli.program\.ts$/ },
  { name: "core", test: /src.core.(?!statistics|traces)/, minShareCount: 2 },
  // A command that finds a running server needs these, and not the workbench.
  { name: "client", test: /src.(programs.(locate|launch)|storage.folder-lock|workspace.hash)\.ts$/ },
  { name: "workbench", test: /src.cli.workbench\.ts$/ },
  { name: "import", test: /src.transfer.import.(import|preview)\.ts$/ },
];

// `vite build` makes the web app, and `vite build --ssr` the command that serves it.
export default defineConfig(({ isSsrBuild }) =>
  isSsrBuild
    ? {
        // Finding and reading a thousand small files would take most of start-up, and stall a running server.
        // So all is bundled but `dependencies`, which are those that load files from their own folders or in a thread.
        ssr: { noExternal: true, external: Object.keys(manifest.dependencies) },
        plugins: [libraryTypes()],
        build: {
          license: { fileName: "licenses.md" },
          target: "node20.19",
          outDir: "dist/node",
          rolldownOptions: {
            input: {
              whetstone: "src/cli/main.ts",
              promptfoo: "src/cli/suite/promptfoo/child.ts",
              index: "src/library/index.ts",
            },
            // Node keeps all source in memory, at twice the size if a file has one wide character.
            // The libraries' notices are in licenses.md.
            output: {
              chunkFileNames: "[name]-[hash].js",
              comments: false,
              charset: "ascii",
              codeSplitting: { groups: CHUNKS.map((group, index) => ({ ...group, priority: CHUNKS.length - index })) },
            },
          },
        },
      }
    : {
        root: "src/web",
        plugins: [react(), tailwindcss()],
        // The content security policy allows no data: fonts.
        build: {
          outDir: "../../dist/web",
          emptyOutDir: true,
          assetsInlineLimit: 0,
          // The first script holds the assistant's page. Its target is in gzipped bytes, and the benchmark checks it.
          chunkSizeWarningLimit: 750,
          license: { fileName: "licenses.md" },
        },
      },
);
