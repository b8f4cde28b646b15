// Messages with buttons. None takes the focus, so a key meant for a cell cannot press a button.

const container = document.createElement("div");
container.className = "slrlab-notices jp-ThemedContainer";

/** Create a notice of plain `text`. `actions` maps each button's label to its callback. */
export function createNotice(text, actions) {
  const notice = document.createElement("div");
  notice.className = "slrlab-notice";
  notice.setAttribute("role", "alert");
  notice.appendChild(document.createElement("p")).textContent = text;
  for (const [label, callback] of Object.entries(actions)) {
    const button = notice.appendChild(document.createElement("button"));
    button.textContent = label;
    button.addEventListener("click", callback);
  }
  return notice;
}

/** Show a notice at the foot of the window, until one of its buttons is pressed. */
export function showNotice(text, actions) {
  const notice = createNotice(text, actions);
  for (const button of notice.querySelectorAll("button")) {
    button.addEventListener("click", () => notice.remove());
  }
  document.body.appendChild(container).append(notice);
  return notice;
}
