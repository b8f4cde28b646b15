// The module federation container through which JupyterLite loads this extension.

(window._JUPYTERLAB ??= {}).slrlab = {
  // JupyterLite awaits this before it reads its configuration.
  async init(shareScope) {
    this.shareScope = shareScope;
    (await import("./theme.js")).applySiteTheme();
  },

  // JupyterLite awaits this before it activates any plugin.
  async get() {
    const { loadPlugins } = await import("./plugins.js");
    const plugins = await loadPlugins();
    return () => plugins;
  },
};
