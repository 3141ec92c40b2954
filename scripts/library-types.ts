import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Plugin } from "vite";

/**
 * Writes the declarations of the library and of what they import. A file at a time takes a moment, where `tsc` would
 * check all of the source. They must import no package, since a user has none of those that are bundled.
 */
export const libraryTypes = (): Plugin => ({
  name: "library-types",
  async writeBundle() {
    const { default: ts } = await import("typescript");
    const files = new Set(["library/index.ts"]);
    for (const fileName of files) {
      const source = await readFile(join("src", fileName), "utf8");
      const { outputText, diagnostics = [] } = ts.transpileDeclaration(source, { fileName, reportDiagnostics: true });
      for (const { messageText } of diagnostics)
        this.error(`${fileName}: ${ts.flattenDiagnosticMessageText(messageText, " ")}`);
      for (const { fileName: imported } of ts.preProcessFile(outputText).importedFiles) {
        if (!imported.startsWith("."))
          this.error(`The types of ${fileName} import ${imported}, which a user may not have.`);
        files.add(join(dirname(fileName), imported));
      }
      const target = join("dist/types", fileName.replace(/\.ts$/, ".d.ts"));
      await mkdir(dirname(target), { recursive: true });
      await writeFile(target, outputText.replace(/(from "[^"]+)\.ts"/g, '$1.js"'));
    }
  },
});
