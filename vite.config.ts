import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

// `vite build` makes the web app, and `vite build --ssr` the command that serves it.
export default defineConfig(({ isSsrBuild }) =>
  isSsrBuild
    ? {
        // Hundreds of small files, which would stall the event loop as they load.
        ssr: { noExternal: [/^@stdlib\//] },
        build: {
          license: { fileName: "licenses.md" },
          target: "node20.19",
          outDir: "dist/node",
          rolldownOptions: {
            input: { whetstone: "src/cli/main.ts" },
            output: { chunkFileNames: "[name]-[hash].js" },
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
          license: { fileName: "licenses.md" },
        },
      },
);
