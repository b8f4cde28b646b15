// The notebook toolbar's Upload command, which works while the file browser is closed.

import { IDefaultFileBrowser, PathExt } from "./jupyterlab.js";
import { showNotice } from "./notices.js";

export const uploadPlugin = {
  id: "slrlab:upload",
  autoStart: true,
  requires: [IDefaultFileBrowser],
  activate({ commands, shell }, { model }) {
    const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
    input.addEventListener("change", async () => {
      const files = [...input.files];
      input.value = "";
      await model.cd(`/${PathExt.dirname(shell.currentWidget?.context?.path ?? "")}`);
      for (const file of files) {
        const text = await model.upload(file).then(
          () => `"${file.name}" is now beside this notebook. Use that name in your code.`,
          (error) => `"${file.name}" was not uploaded. ${error.message ?? error}`,
        );
        showNotice(text, { Close() {} });
      }
    });
    commands.addCommand("slrlab:upload", {
      label: "Upload",
      caption: "Upload a file of your own, beside this notebook",
      execute: () => input.click(),
    });
  },
};
