// Integrates the figure view with a notebook's page. jupyter.py prepends figure_view.js.
const MIN_FIGURE_WIDTH_PX = 560; // below this, the file browser gives up its space
const FRAME_FRACTION = 0.7; // of the screen's height, for a notebook that has outputs in frames
const POLL_INTERVAL_MS = 500;
const KERNEL_TIMEOUT_MS = 2500;
const RELEASE_DELAY_MS = 250; // lets a slider's last value reach the kernel before its release
const SCROLL_DELAY_MS = 200; // lets the front end finish its own scrolling
const MAX_SCROLL_ATTEMPTS = 10;

function renderInNotebook({ model, el }) {
  figureView.render({ model, el });
  const cleanups = [scrollBackAfterRun(el)];
  const attachObserver = new ResizeObserver(() => {
    const panel = el.closest(".slrlab-panel");
    if (!panel) return;
    attachObserver.disconnect();
    retainFocus(panel);
    reportSliderReleases(panel, model);
    collapseSidebar(el);
    cleanups.push(suppressShortcuts(panel), labelSliders(panel), hideSavedOutput(panel));
    cleanups.push(monitorKernel(panel, el, model), figureView.reportSpace(panel, el, model));
    // Colab sizes an output's frame to its content, so the frame's height is not the screen's.
    if (window === window.parent) panel.classList.add("slrlab-top-level");
    else el.style.setProperty("--slrlab-screen-height", `${FRAME_FRACTION * screen.height}px`);
  });
  attachObserver.observe(el);
  return () => {
    attachObserver.disconnect();
    cleanups.forEach((cleanup) => cleanup());
  };
}

// Shift+Enter selects the next cell and scrolls to it before this output exists. If that cell is
// still the selected one, scroll back. This polls, since no observer fires for an off-screen cell.
function scrollBackAfterRun(el) {
  let attemptCount = 0;
  const timer = setInterval(() => {
    const cell = el.closest(".jp-Cell, .cell");
    if (cell || ++attemptCount === MAX_SCROLL_ATTEMPTS) clearInterval(timer);
    if (!cell?.nextElementSibling?.matches(".jp-mod-active, .selected")) return;
    const panel = el.closest(".slrlab-panel");
    // If the panel is taller than the window, its controls have priority.
    for (const part of [panel, panel.firstElementChild]) part.scrollIntoView({ block: "nearest" });
  }, SCROLL_DELAY_MS);
  return () => clearInterval(timer);
}

// Python snaps a slider to a nearby exact value when a pointer releases it, but never on a key.
function reportSliderReleases(panel, model) {
  panel.addEventListener("pointerdown", ({ target }) => {
    const sliders = [...panel.querySelectorAll(".widget-slider")];
    const index = sliders.indexOf(target.closest(".slider-container")?.closest(".widget-slider"));
    if (index < 0) return;
    const sendRelease = () => setTimeout(() => model.send({ release: index }), RELEASE_DELAY_MS);
    window.addEventListener("pointerup", sendRelease, { once: true, capture: true });
  }, true);
}

// A notebook treats keys as commands: "x" cuts the cell. Let only run and save shortcuts through.
// Notebook 7 receives each key before the panel does, but respects Lumino's attribute.
function suppressShortcuts(panel) {
  function shouldSuppress(event) {
    const hasModifier = event.ctrlKey || event.metaKey;
    const isRunShortcut = event.key === "Enter" && (hasModifier || event.shiftKey) && !event.altKey;
    return !isRunShortcut && !(hasModifier && event.key === "s");
  }
  let suppressedTarget = null;
  function updateSuppression(event) {
    suppressedTarget?.removeAttribute("data-lm-suppress-shortcuts");
    suppressedTarget = panel.contains(event.target) && shouldSuppress(event) ? event.target : null;
    suppressedTarget?.setAttribute("data-lm-suppress-shortcuts", "");
  }
  window.addEventListener("keydown", updateSuppression, true);
  panel.addEventListener("keydown", (event) => shouldSuppress(event) && event.stopPropagation());
  return () => window.removeEventListener("keydown", updateSuppression, true);
}

// Move focus into the panel on a drag, and keep it there when the focused control is disabled.
function retainFocus(panel) {
  panel.tabIndex = -1;
  const setFocus = (element) => element.focus({ preventScroll: true });
  const getActiveElement = () => panel.getRootNode().activeElement;
  panel.addEventListener("pointerdown", ({ target }) => {
    const handle = target.closest(".slider-container")?.querySelector("[role=slider]");
    setFocus(handle ?? target.closest("[tabindex]"));
  }, true);
  new MutationObserver((mutations) => {
    if (mutations.some(({ target }) => target.disabled && target === getActiveElement()))
      setFocus(panel);
  }).observe(panel, { subtree: true, attributeFilter: ["disabled"] });
}

// On a portrait tablet, JupyterLab's file browser takes half of the screen. Collapse it with a
// synthetic click on its tab, but only once, so that the user can reopen it.
function collapseSidebar(el) {
  const tab = document.querySelector(".jp-SideBar.jp-mod-left .lm-mod-current");
  const needsSpace = el.clientWidth < MIN_FIGURE_WIDTH_PX && innerWidth <= innerHeight;
  if (!tab || !needsSpace || window.slrlabSidebarCollapsed) return;
  window.slrlabSidebarCollapsed = true;
  const { x, y, width, height } = tab.getBoundingClientRect();
  const eventOptions = { bubbles: true, clientX: x + width / 2, clientY: y + height / 2 };
  for (const type of ["pointerdown", "pointerup"])
    tab.dispatchEvent(new PointerEvent(type, eventOptions));
}

// ipywidgets gives sliders no accessible name, and recreates one whose labels change.
function labelSliders(panel) {
  function updateLabels() {
    for (const slider of panel.querySelectorAll(".widget-slider")) {
      const handle = slider.querySelector(".noUi-handle, .ui-slider-handle"); // ipywidgets 8, 7
      handle?.setAttribute("role", "slider");
      handle?.setAttribute("aria-label", slider.querySelector(".widget-label").textContent);
      handle?.setAttribute("aria-valuetext", slider.querySelector(".widget-readout").textContent);
      slider.querySelector(".widget-readout").tabIndex = -1; // one tab stop for each slider
    }
  }
  updateLabels();
  const observer = new MutationObserver(updateLabels);
  observer.observe(panel.querySelector(".slrlab-controls"), { subtree: true, childList: true });
  return () => observer.disconnect();
}

// The saved image is in the preceding output, at a depth that depends on the front end.
function hideSavedOutput(panel) {
  let savedOutput;
  for (let node = panel; node && !savedOutput; node = node.parentElement ?? node.getRootNode().host)
    savedOutput = node.previousElementSibling?.querySelector(".slrlab-saved");
  savedOutput?.classList.add("slrlab-hidden");
  return () => savedOutput?.classList.remove("slrlab-hidden");
}

// Show a notice when the kernel is disconnected or unresponsive.
function monitorKernel(panel, el, model) {
  const notice = document.createElement("p");
  notice.className = "slrlab-asleep";
  notice.role = "status";
  el.prepend(notice);

  // Jupyter's own front ends expose the kernel's status. For others, ping on pointer and focus
  // events. Continuous pings would stop a hub from culling idle kernels.
  const getKernel = () => model.widget_manager?.kernel;
  const initialKernel = getKernel();
  const isConnected = (kernel) =>
    kernel?.connectionStatus === "connected" && kernel.status !== "dead";
  const isUnreachable = () => Boolean(initialKernel) && !isConnected(getKernel());
  const isDisconnected = () =>
    panel.classList.contains("jupyter-widgets-disconnected") ||
    getKernel() !== initialKernel ||
    isUnreachable();
  let pingTime = null;
  function sendPing() {
    if (pingTime !== null || isDisconnected()) return;
    pingTime = performance.now();
    model.send("ping");
  }
  function updateNotice() {
    const hasTimedOut = pingTime !== null && performance.now() - pingTime > KERNEL_TIMEOUT_MS;
    const hint = model.get("restart_hint");
    // Without a reachable kernel, running a cell only erases its output.
    const reloadHint = `save and reload the page, ${hint}`;
    let message = `Python is not answering. If a cell is running, wait. If not, ${reloadHint}.`;
    if (isUnreachable())
      message = `This tab has lost Python. Start Jupyter if it has stopped. Then ${reloadHint}.`;
    else if (isDisconnected())
      message = `Python has restarted, so this picture is still. To make it move, ${hint}.`;
    notice.hidden = !isDisconnected() && !hasTimedOut;
    if (notice.textContent !== message) notice.textContent = message;
  }
  function handleReply() {
    pingTime = null;
    updateNotice();
  }
  for (const type of ["pointerenter", "pointerdown", "focusin"])
    panel.addEventListener(type, sendPing);
  model.on("msg:custom", handleReply);
  model.on("change:frame", handleReply);
  updateNotice();
  const timer = setInterval(updateNotice, POLL_INTERVAL_MS);
  return () => clearInterval(timer);
}

export default { render: renderInNotebook };
