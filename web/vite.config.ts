import { defineConfig } from "vite";

export default defineConfig({
  // The site works from any folder of any host.
  base: "./",
  worker: { format: "es" },
  server: { fs: { allow: [".."] } },
  preview: { host: "127.0.0.1", port: 4173, strictPort: true },
});
