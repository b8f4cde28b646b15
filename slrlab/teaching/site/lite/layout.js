// Load the style sheet and, in a narrow window, give the side bars' width to the notebook.

const NARROW_WINDOW = matchMedia("(max-width: 760px)"); // as in style.css

export const layoutPlugin = {
  id: "slrlab:layout",
  autoStart: true,
  activate({ shell, restored }) {
    const link = document.head.appendChild(document.createElement("link"));
    link.addEventListener("load", () => shell.fit());
    Object.assign(link, { rel: "stylesheet", href: new URL("style.css", import.meta.url) });

    function updateSideBars() {
      for (const side of ["left", "right"]) {
        if (shell.isSideTabBarVisible(side) === NARROW_WINDOW.matches) {
          shell.toggleSideTabBarVisibility(side);
        }
      }
    }
    restored.then(updateSideBars);
    NARROW_WINDOW.addEventListener("change", updateSideBars);
    shell.currentChanged.connect(() => NARROW_WINDOW.matches && shell.collapseLeft());
  },
};
