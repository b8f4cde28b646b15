// A link from the current notebook to its page on the site, or else to the site's index.

import { BASE_URL, PageConfig, URLExt, Widget } from "./jupyterlab.js";

export const pageLinkPlugin = {
  id: "slrlab:page-link",
  autoStart: true,
  activate({ shell }) {
    const pages = new Map(Object.entries(JSON.parse(PageConfig.getOption("slrlabPages"))));
    const widget = new Widget();
    widget.id = "slrlab-page-link";
    const link = widget.node.appendChild(document.createElement("a"));

    function updateLink() {
      const page = pages.get(shell.currentWidget?.context?.path);
      link.href = new URL(`../${URLExt.encodeParts(page ?? "index.html")}`, BASE_URL);
      link.textContent = page ? "← Page" : "← Contents";
    }
    updateLink();
    shell.currentPathChanged.connect(updateLink);

    // Saving first avoids the browser's warning about unsaved changes.
    link.addEventListener("click", async (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
      event.preventDefault();
      const contexts = [...shell.widgets("main")].map(({ context }) => context);
      const unsaved = contexts.filter((context) => context?.isReady && context.model.dirty);
      await Promise.all(unsaved.map((context) => context.save()));
      location.assign(link.href);
    });
    shell.add(widget, "top", { rank: 0 });
  },
};
