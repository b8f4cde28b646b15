// Run a cell once the notebook has a kernel. JupyterLab discards a request that comes earlier.

import { INotebookCellExecutor, runCell } from "./jupyterlab.js";

const RUN_COMMAND_PATTERN = /^notebook:(restart-(and-)?)?run-/;

/** Until a notebook has loaded, it has no cells for the executor to receive. */
function deferRunCommands({ commands, shell }) {
  const execute = commands.execute.bind(commands);
  commands.execute = (id, args) => {
    const widget = shell.currentWidget;
    if (!RUN_COMMAND_PATTERN.test(id) || widget?.context?.isReady !== false) {
      return execute(id, args);
    }
    return widget.revealed.then(() => shell.currentWidget === widget && execute(id, args));
  };
}

/** Resolve when a kernel has been created or has failed to be. Callers resume in their order. */
async function waitForKernel(sessionContext) {
  const isStarting = () => sessionContext.kernelDisplayStatus === "initializing";
  if (!isStarting() && !sessionContext.isTerminating) sessionContext.startKernel();
  while (isStarting()) {
    await new Promise((resolve) => {
      sessionContext.kernelChanged.connect(function onChanged() {
        sessionContext.kernelChanged.disconnect(onChanged);
        resolve();
      });
    });
  }
}

export const cellExecutorPlugin = {
  id: "slrlab:cell-executor",
  autoStart: true,
  provides: INotebookCellExecutor,
  activate(app) {
    deferRunCommands(app);
    return {
      async runCell(options) {
        const { cell, sessionContext } = options;
        if (cell.model.type === "code" && sessionContext && !sessionContext.session?.kernel) {
          cell.model.executionState = "running";
          await waitForKernel(sessionContext);
          if (cell.isDisposed) return false;
          cell.model.executionState = "idle";
        }
        return runCell(options);
      },
    };
  },
};
