// Stacks the static and dynamic layers, and reports pointer and arrow key events and the available
// space to Python. Both hosts use it.
const ARROW_STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
const SHIFT_STEP_COUNT = 10;
const FINGER_RADIUS_PX = 22;
const MIN_WIDE_PX = 713; // the wide layout has 648 points, so its 10 pt text then has 11 pixels
const FIGURE_MARGIN_PX = 3;
const DESCRIPTION_LENGTH_EM = 150; // room for a long description, so that none forces a resize
const MIN_SCREEN_FRACTION = 0.5; // for the figure, even if the rest must then be scrolled to
const RESIZE_DELAY_MS = 200;
const GROWTH_TOLERANCE_PX = 24; // wider than a scroll bar, which a resize can add or remove

// Return the [width, height] that the figure in `el` can have if all of `container` is to fit on
// the screen. Return [] if there is room for the wide layout, and null if `el` is hidden.
function measureSpace(container, el) {
  if (!el.clientWidth) return null;
  const width = el.clientWidth - 2 * FIGURE_MARGIN_PX;
  if (width >= MIN_WIDE_PX) return [];
  const screenHeight = parseFloat(getComputedStyle(el, "::before").height);
  const controlsHeight = el.getBoundingClientRect().top - container.getBoundingClientRect().top;
  const { fontSize, lineHeight } = getComputedStyle(el.querySelector(".slrlab-description"));
  const lineCount = Math.ceil((DESCRIPTION_LENGTH_EM * parseFloat(fontSize)) / width);
  const textHeight = lineCount * parseFloat(lineHeight) + 3 * FIGURE_MARGIN_PX;
  const height = screenHeight - controlsHeight - textHeight;
  return [width, Math.floor(Math.max(height, MIN_SCREEN_FRACTION * screenHeight))];
}

// Set the model's "space" once a change of size has ended. Return a function that stops this.
function reportSpace(container, el, model) {
  let timer, reportedSpace = model.get("space");
  const isWithinTolerance = (length, i) =>
    length >= reportedSpace[i] && length <= reportedSpace[i] + GROWTH_TOLERANCE_PX;
  function report() {
    const space = measureSpace(container, el);
    if (!space || (space.length === reportedSpace.length && space.every(isWithinTolerance))) return;
    model.set("space", (reportedSpace = space));
    model.save_changes();
  }
  function scheduleReport() {
    clearTimeout(timer);
    timer = setTimeout(report, RESIZE_DELAY_MS);
  }
  const observer = new ResizeObserver(scheduleReport);
  observer.observe(container);
  addEventListener("resize", scheduleReport);
  return () => {
    observer.disconnect();
    removeEventListener("resize", scheduleReport);
    clearTimeout(timer);
  };
}

// Return whether a finger at the figure fractions `x` and `y` touches the SVG path `handles`.
function isOnHandle(handles, svg, [x, y], radius) {
  const { width, height } = svg.viewBox.baseVal;
  const context = document.createElement("canvas").getContext("2d");
  Object.assign(context, { lineWidth: 2 * radius * width, lineCap: "round", lineJoin: "round" });
  return context.isPointInStroke(new Path2D(handles), x * width, (1 - y) * height);
}

function render({ model, el }) {
  el.classList.add("slrlab-view");
  el.innerHTML = `
    <div class="slrlab-figure"><div></div><div class="slrlab-dynamic-layer"></div></div>
    <p class="slrlab-description" role="status"></p><p class="slrlab-hint"></p>`;
  const [figure, description, hint] = el.children;
  const [staticLayer, dynamicLayer] = figure.children;
  const config = model.get("config");
  hint.textContent = matchMedia("(pointer: coarse)").matches ? config.touch_hint : config.hint;
  figure.setAttribute("role", config.keys ? "application" : "img");
  figure.setAttribute("aria-label", `${config.title} ${hint.textContent}`);

  let displayedStaticSvg;
  function renderFrame() {
    const frame = model.get("frame");
    const staticSvg = frame.static_svg ?? model.get("static_layer");
    if (staticSvg !== displayedStaticSvg) {
      staticLayer.innerHTML = displayedStaticSvg = staticSvg;
      const [width] = model.get("space");
      figure.style.maxWidth = width ? `${width}px` : "";
    }
    dynamicLayer.innerHTML = frame.svg;
    description.textContent = frame.description;
    description.classList.toggle("slrlab-error", frame.failed);
  }
  renderFrame();
  model.on("change:frame", renderFrame);

  // Unlike messages, state updates are merged while the kernel is busy, so no backlog builds up.
  // Each update therefore contains the whole gesture, or the cumulative count of key presses.
  function sendState(name, value) {
    model.set(name, value);
    model.save_changes();
  }

  if (config.drag) {
    figure.classList.add("slrlab-draggable");
    let activePointerId = null; // further touches are ignored during a drag
    let gesture, fingerRadius, isTap = false; // fingerRadius is [] for a mouse
    const getPosition = (event) => {
      const box = staticLayer.getBoundingClientRect();
      return [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
    };
    const sendPointer = (position) => sendState("pointer", [...gesture, ...position, ...fingerRadius]);
    figure.onpointermove = (event) => {
      if (event.pointerId === activePointerId) sendPointer(getPosition(event));
    };
    // A mouse drags from anywhere. A finger drags only from a handle, and otherwise scrolls or taps.
    figure.onpointerdown = (event) => {
      if (event.button !== 0 || activePointerId !== null) return;
      const position = getPosition(event), isMouse = event.pointerType === "mouse";
      const radius = FINGER_RADIUS_PX / staticLayer.getBoundingClientRect().width;
      gesture = [(model.get("pointer")[0] ?? 0) + 1, ...position];
      fingerRadius = isMouse ? [] : [radius];
      const { handles } = model.get("frame");
      isTap = !isMouse && !isOnHandle(handles, staticLayer.firstChild, position, radius);
      if (isTap) return;
      activePointerId = event.pointerId;
      figure.setPointerCapture(activePointerId);
      sendPointer(position);
    };
    // This event follows pointerdown, and is the only one whose default action is to scroll.
    const preventScroll = (event) => activePointerId !== null && event.preventDefault();
    figure.addEventListener("touchstart", preventScroll, { passive: false });
    figure.onclick = () => {
      if (isTap) sendPointer(gesture.slice(1));
      isTap = false;
    };
    figure.onpointercancel = () => (isTap = false); // the browser has started to scroll
    figure.onlostpointercapture = (event) => {
      if (event.pointerId === activePointerId) activePointerId = null;
    };
  }

  if (config.keys) {
    figure.tabIndex = 0;
    figure.onkeydown = (event) => {
      if (!(event.key in ARROW_STEPS)) return;
      event.preventDefault();
      const stepCount = event.shiftKey ? SHIFT_STEP_COUNT : 1, step = ARROW_STEPS[event.key];
      const keyCounts = model.get("key_counts").map((total, i) => total + stepCount * step[i]);
      sendState("key_counts", keyCounts);
    };
  }
}

export default { render, measureSpace, reportSpace };
