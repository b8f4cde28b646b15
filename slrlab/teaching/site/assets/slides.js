import { runtimeUrls, loadLibrary, typesetMath } from "./libraries.js";
import { cacheReady } from "./offline.js";
import { startExplorers } from "./web.js";

const MIN_IMAGE_HEIGHT_PX = 300; // on a slide that is 720 pixels high

// A slide has the same size on every screen, so it always shows a plot's wide picture.
for (const source of document.querySelectorAll(".output picture > source")) source.remove();

// The speaker view embeds two more copies of the slides, which do not need Pyodide.
if (!location.search.includes("receiver")) startExplorers(runtimeUrls, cacheReady);

const filterVisible = (elements) => [...elements].filter((element) => element.offsetHeight);
const getBottom = (element) => element.getBoundingClientRect().bottom;
const getContentBottom = (slide) =>
  getBottom(slide) - parseFloat(getComputedStyle(slide).paddingBottom);

// Shrink `image` if that keeps it, or more of the following blocks, on `slide`.
function shrinkImage(image, slide) {
  const blocks = filterVisible(slide.children);
  const imageIndex = blocks.findIndex((block) => block.contains(image));
  for (const block of blocks.slice(imageIndex).reverse()) {
    const height = image.offsetHeight - (getBottom(block) - getContentBottom(slide)) - 1;
    if (height < MIN_IMAGE_HEIGHT_PX) continue;
    if (height < image.offsetHeight) image.style.setProperty("--max-height", `${height}px`);
    return;
  }
}

// Move the overflow of `slide` to a new slide. Only an indivisible block is scaled down.
// The bundled lessons never overflow, but an instructor's own can.
function fitSlide(slide) {
  for (const block of slide.querySelectorAll(".scrollable, .math.display"))
    if (block.scrollWidth > block.clientWidth)
      block.style.zoom = block.clientWidth / block.scrollWidth;
  const image = filterVisible(slide.querySelectorAll("img, .slrlab-figure"))[0];
  if (image) shrinkImage(image, slide);

  const [first, ...blocks] = filterVisible(slide.querySelectorAll(":scope > :not(h1, h2, h3)"));
  if (!first) return;
  const overflows = (element) => getBottom(element) > getContentBottom(slide);
  const parts = overflows(first)
    ? filterVisible(first.querySelectorAll("li, tbody tr, .line")).slice(1)
    : [];
  let splitPoint = parts.find(overflows) ?? blocks.find(overflows);
  const previous = blocks[blocks.indexOf(splitPoint) - 1];
  if (previous?.matches(".highlight") && splitPoint.matches(".output"))
    splitPoint = previous; // keep code with its output
  if (!splitPoint) {
    const { top, height } = first.getBoundingClientRect();
    if (overflows(first))
      first.style.zoom = ((getContentBottom(slide) - top) / height) * (first.style.zoom || 1);
    return;
  }
  const overflowRange = new Range(), nextSlide = slide.cloneNode();
  nextSlide.removeAttribute("id");
  const tableHead = splitPoint.closest("table")?.tHead, list = splitPoint.closest("ol");
  overflowRange.setStartBefore(splitPoint);
  overflowRange.setEndAfter(slide.lastChild);
  nextSlide.append(overflowRange.extractContents());
  slide.append(...nextSlide.querySelectorAll(".notes"));
  if (tableHead) nextSlide.querySelector("table").prepend(tableHead.cloneNode(true));
  if (list && list !== splitPoint)
    nextSlide.querySelector("ol").start = list.start + list.children.length;
  nextSlide.prepend(filterVisible(slide.querySelectorAll("h1, h2, h3")).at(-1)?.cloneNode(true) ?? "");
  slide.after(nextSlide);
  fitSlide(slide);
  fitSlide(nextSlide);
}

for (const figure of document.querySelectorAll(".explorer")) {
  const { width, height } = figure.querySelector(".slrlab-dynamic-layer svg").viewBox.baseVal;
  figure.style.setProperty("--aspect", width / height);
}
const REVEAL_PATHS = ["dist/reveal.css", "dist/reveal.js", "dist/plugin/notes.js"];
const revealLoaded = Promise.all(REVEAL_PATHS.map((path) => loadLibrary("reveal.js", path)));
const imagesDecoded = [...document.images].map((image) => image.decode());
await Promise.allSettled([revealLoaded, typesetMath(), ...imagesDecoded]);
document.querySelectorAll("section").forEach(fitSlide);
await revealLoaded; // if this fails, the slides stay in a column that Page Down scrolls

// A presentation remote sends Page Up and Page Down, or arrows. A control may capture the arrows
// only if it was focused with Tab.
const NAVIGATION_KEYS = { PageUp: () => Reveal.prev(), PageDown: () => Reveal.next() };
addEventListener("keydown", (event) => {
  if (!(event.key in NAVIGATION_KEYS)) return;
  event.preventDefault();
  event.stopPropagation();
  document.activeElement.blur();
  NAVIGATION_KEYS[event.key]();
}, true);
addEventListener("click", () => document.activeElement.matches("select") || document.activeElement.blur());
addEventListener("change", ({ target }) => target.matches("select:hover") && target.blur());

Reveal.initialize({
  width: 1280, height: 720, margin: 0, center: false, maxScale: 4, scrollActivationWidth: null,
  hash: true, slideNumber: "c/t", transition: "none", controlsTutorial: false,
  plugins: [RevealNotes],
});
