// The browser side of web.py: HTML inputs for each explorer, and one worker that runs them all.
import figureView from "./figure_view.js";

const LOAD_ERROR = "Python could not load here, so this picture stays still. Reload to try again.";
const RUN_ERROR =
  "Python could not run this picture here, so it stays still. Try it in the notebook.";

function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Each factory returns a control's element, and a function that updates it from its state.
const CONTROL_FACTORIES = {
  Slider({ label, labels }, onSelect, _, onRelease) {
    const input = createElement("input", { type: "range", ariaLabel: label });
    const readout = createElement("output", { ariaHidden: true });
    const updateReadout = () => (input.ariaValueText = readout.value = labels[input.value]);
    input.oninput = () => (updateReadout(), onSelect(input.valueAsNumber));
    // Python snaps to a nearby exact value. A touch on a range input can end without a pointerup.
    input.onmouseup = input.ontouchend = onRelease;
    function update(control) {
      labels = control.labels; // Python can insert a slider value
      input.max = labels.length - 1;
      input.value = control.index;
      updateReadout();
    }
    return [createElement("label", {}, label, input, readout), update];
  },
  Choice({ label, labels }, onSelect) {
    const options = labels.map((text) => new Option(text));
    const select = createElement("select", { ariaLabel: label }, ...options);
    select.onchange = () => onSelect(select.selectedIndex);
    const update = ({ index }) => (select.selectedIndex = index);
    return [createElement("label", {}, label, select), update];
  },
  Switch({ label }, onSelect) {
    const checkbox = createElement("input", { type: "checkbox" });
    checkbox.onchange = () => onSelect(Number(checkbox.checked));
    return [createElement("label", {}, checkbox, label), ({ index }) => (checkbox.checked = index)];
  },
  Button: ({ label }, _, onclick) => [createElement("button", { onclick }, label), () => {}],
};

class ExplorerClient {
  constructor(figure, postEvent) {
    const { spec, controls } = JSON.parse(figure.querySelector("script").textContent);
    Object.assign(this, { figure, postEvent, spec, queue: [], busy: false, inputs: {} });
    this.fieldset = createElement("fieldset", { className: "inputs", disabled: true });
    this.viewElement = figure.querySelector(".slrlab-view");
    this.status = figure.querySelector(".status");
    this.status.replaceChildren();
    for (const control of controls) {
      const { type, name } = control;
      const onSelect = (index) => this.enqueueEvent(["select", name, index]);
      const onClick = () => this.enqueueEvent(["click", name]);
      const onRelease = () => this.enqueueEvent(["release", name]);
      this.inputs[name] = CONTROL_FACTORIES[type](control, onSelect, onClick, onRelease);
      this.fieldset.append(this.inputs[name][0]);
    }
    this.updateControls(controls);
    figure.prepend(this.fieldset);
  }

  updateControls(controls) {
    for (const control of controls) {
      const [element, update] = this.inputs[control.name];
      update(control);
      (element.control ?? element).disabled = control.disabled;
    }
  }

  showProgress(message, progress) {
    const bar = createElement("progress", { ariaHidden: true });
    if (progress) bar.value = progress;
    this.status.replaceChildren(bar, message);
  }

  showError(message) {
    this.figure.className = "explorer failed";
    this.status.textContent = message;
  }

  // The first layout is for the actual space, and no taller than the still picture that it replaces.
  open() {
    this.space = figureView.measureSpace(this.figure, this.viewElement) ?? [];
    const { offsetHeight } = this.figure.querySelector(".slrlab-figure");
    const size = this.space.map((length, i) => (i ? Math.min(length, offsetHeight) : length));
    this.enqueueEvent(["open", this.spec, ...size]);
  }

  // One event is in flight at a time. A later move of the same control or drag replaces a queued
  // one, so the figure never lags behind the pointer.
  enqueueEvent(event) {
    const lastEvent = this.queue.at(-1);
    const canCoalesce = ["select", "drag"].includes(event[0]);
    if (canCoalesce && lastEvent?.[0] === event[0] && lastEvent[1] === event[1]) this.queue.pop();
    this.queue.push(event);
    if (!this.busy) this.sendNextEvent();
  }

  sendNextEvent() {
    this.busy = this.queue.length > 0;
    if (this.busy) this.postEvent(this.queue.shift());
  }

  receiveView(view) {
    this.sendNextEvent();
    if (!this.model) this.activate(view);
    this.model.static_layer = view.static_layer ?? this.model.static_layer;
    this.model.frame = view.frame;
    this.renderFrame();
    if (!this.busy) this.updateControls(view.controls);
    this.status.replaceChildren();
  }

  // Implements the subset of a widget model that figure_view.js uses.
  activate({ config, static_layer, frame }) {
    const state = { config, static_layer, frame, space: this.space, pointer: [], key_counts: [0, 0] };
    this.model = state;
    const model = {
      get: (name) => state[name],
      set: (name, value) => {
        if (name === "pointer") this.enqueueEvent(["drag", ...value]);
        else if (name === "space") this.enqueueEvent(["resize", ...value]);
        else this.enqueueEvent(["step", ...value.map((total, i) => total - state.key_counts[i])]);
        state[name] = value;
      },
      on: (_, callback) => (this.renderFrame = callback),
      save_changes() {},
    };
    figureView.render({ model, el: this.viewElement });
    figureView.reportSpace(this.figure, this.viewElement, model);
    this.fieldset.disabled = false;
    this.figure.classList.add("live");
  }
}

// The controls appear at once. The downloads wait for the promise `cacheReady`.
export async function startExplorers(runtimeUrls, cacheReady) {
  const explorers = [...document.querySelectorAll(".explorer")].map(
    (figure, id) => new ExplorerClient(figure, (event) => worker.postMessage({ id, event })),
  );
  if (!explorers.length) return;
  const showLoadError = () => explorers.forEach((explorer) => explorer.showError(LOAD_ERROR));
  await cacheReady;
  let worker;
  try {
    worker = new Worker(new URL("web-worker.js", import.meta.url));
  } catch {
    return showLoadError();
  }
  worker.onerror = showLoadError;
  worker.postMessage({ runtimeUrls, bundles: explorers.flatMap(({ spec }) => spec.bundles) });
  worker.onmessage = ({ data: { id, view, message, progress, error, ready } }) => {
    if (ready) explorers.forEach(openWhenVisible);
    else if (id === undefined && error) showLoadError();
    else if (id === undefined)
      explorers.forEach((explorer) => explorer.showProgress(message, progress));
    else if (error) explorers[id].showError(RUN_ERROR);
    else explorers[id].receiveView(JSON.parse(view));
  };
}

// Opening an explorer occupies the worker, so each is opened only when it nears the viewport.
function openWhenVisible(explorer) {
  explorer.showProgress("Bringing this picture to life…");
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    explorer.open();
  }, { rootMargin: "100% 0px" });
  observer.observe(explorer.figure);
}
