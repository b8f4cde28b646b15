import { runtimeUrls, typesetMath } from "./libraries.js";
import { cacheReady } from "./offline.js";
import { startExplorers } from "./web.js";

startExplorers(runtimeUrls, cacheReady);

// Keep the current section in view in the sidebar, and close a phone's sidebar after a choice.
const sidebar = document.querySelector(".sidebar-scroll");
function revealInSidebar(link) {
  const offset = link.getBoundingClientRect().top - sidebar.getBoundingClientRect().top;
  if (offset < 0 || offset > sidebar.clientHeight - link.offsetHeight)
    sidebar.scrollTop += offset - sidebar.clientHeight / 2;
}
sidebar.querySelectorAll(".current-page > a").forEach(revealInSidebar);
sidebar.addEventListener("gumshoeActivate", ({ detail }) => revealInSidebar(detail.link));
sidebar.addEventListener("click", () => (document.getElementById("__navigation").checked = false));

// Expand collapsed sections for printing.
let collapsed = [];
addEventListener("beforeprint", () => {
  collapsed = document.querySelectorAll("details:not([open])");
  for (const details of collapsed) details.open = true;
});
addEventListener("afterprint", () => collapsed.forEach((details) => (details.open = false)));

// An element that scrolls horizontally must be focusable, for keyboard access.
const overflowObserver = new ResizeObserver((entries) => {
  for (const { target } of entries)
    if (target.scrollWidth > target.clientWidth + 1) target.tabIndex = 0;
});
await typesetMath();
for (const element of document.querySelectorAll(".scrollable, .math.display, pre"))
  overflowObserver.observe(element);
