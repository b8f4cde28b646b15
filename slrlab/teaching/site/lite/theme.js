// Make the theme of the site's pages JupyterLab's default. A choice in its Settings menu wins.

export function applySiteTheme() {
  const theme = localStorage.getItem("theme"); // "light", "dark" or "auto"
  const element = document.getElementById("jupyter-config-data");
  const config = JSON.parse(element.textContent);
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const isDark = theme === "dark" || (theme !== "light" && prefersDark);
  config.settingsOverrides["@jupyterlab/apputils-extension:themes"] = {
    theme: isDark ? "JupyterLab Dark" : "JupyterLab Light",
  };
  element.textContent = JSON.stringify(config);
}
