// Tell each kernel its notebook's path, in the environment variable that Jupyter's server sets.

export function sendPathToKernel(context) {
  function sendPath() {
    const path = JSON.stringify(`/drive/${context.path}`); // also a Python string literal
    context.sessionContext.session?.kernel?.requestExecute({
      code: `__import__("os").environ["JPY_SESSION_NAME"] = ${path}`,
      silent: true,
      store_history: false,
    });
  }
  context.sessionContext.kernelChanged.connect(sendPath); // a restart emits this too
  context.pathChanged.connect(sendPath);
}
