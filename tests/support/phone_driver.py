"""An emulated phone: real touch input, and checks of an explorer's layout on its screen."""

from playwright.sync_api import expect

UPRIGHT, TURNED = {"width": 390, "height": 844}, {"width": 844, "height": 390}
PHONE = {"has_touch": True, "is_mobile": True}
MIN_FONT_SIZE_PX = 11
KEYBOARD_OR_MOUSE_WORDS = "[←→↑↓]|arrow|Shift|[Cc]lick"
FIND_LAYOUT_ERRORS_SCRIPT = """(explorer, [minFontSize, headerHeight]) => {
  const findAll = (selector) => [...explorer.querySelectorAll(selector)].filter(
    (element) => element.checkVisibility() && element.getBoundingClientRect().width);
  const getBox = (element) => element.getBoundingClientRect(), errors = [];
  const [figure] = findAll(".slrlab-figure").map(getBox), texts = findAll("svg text");
  if (!texts.length) errors.push("no text");
  for (const [index, text] of texts.entries()) {
    const { a, b } = text.getScreenCTM(), box = getBox(text), name = text.textContent;
    const size = parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
    if (size < minFontSize) errors.push(`${size} px: ${name}`);
    if (box.left < figure.left - 1 || box.right > figure.right + 1 || box.top < figure.top - 2
      || box.bottom > figure.bottom + 2) errors.push(`clipped: ${name}`);
    for (const other of texts.slice(0, index)) {
      const { left, right, top, bottom } = getBox(other);  // a box includes the line's spacing
      if (Math.min(right, box.right) - Math.max(left, box.left) > 2
        && Math.min(bottom, box.bottom) - Math.max(top, box.top) > 3)
        errors.push(`${name} overlaps ${other.textContent}`);
    }
  }
  const controls = findAll("input, select, button, [role=slider]");
  for (const control of controls)
    if (Math.min(getBox(control).width, getBox(control).height) < 24)
      errors.push(`small target: ${control.outerHTML}`);
  const parts = [...controls, ...findAll("output, .widget-readout, .slrlab-description")];
  const boxes = [figure, ...parts.map(getBox)];
  if (boxes.some((box) => box.left < 0 || box.right > getBox(explorer).right + 1))
    errors.push("too wide");
  const height = Math.max(...boxes.map((box) => box.bottom)) - getBox(explorer).top;
  if (height > innerHeight - headerHeight) errors.push(`${height} px high`);
  return errors;
}"""
GET_HANDLE_POSITION_SCRIPT = """(figure, color) => {
  figure.scrollIntoView({ block: "center", behavior: "instant" });
  const path = figure.querySelector(`.slrlab-dynamic-layer [fill^="${color}"]`);
  const [, x, y] = path.getAttribute("d").match(/^M(\\d+) (\\d+)/);
  const point = new DOMPoint(x, y).matrixTransform(path.getScreenCTM());
  return [point.x, point.y];
}"""


def find_layout_errors(explorer, header_height=56):
    """Return what is illegible, too small to touch, or off the screen under a page's header."""
    return explorer.evaluate(FIND_LAYOUT_ERRORS_SCRIPT, [MIN_FONT_SIZE_PX, header_height])


def wait_for_compact_layout(explorer):
    """Wait until the figure has been laid out for the width at which it is displayed."""
    explorer.page.wait_for_function(
        """figure => {
          const svg = figure.querySelector(".slrlab-dynamic-layer svg");
          const room = figure.parentElement.clientWidth - figure.clientWidth;
          return room < 32 && Math.abs(svg.getScreenCTM().a * 10 - 1.11) < 0.005;
        }""",
        arg=explorer.locator(".slrlab-figure").element_handle(),
    )


def get_handle_position(explorer):
    """Scroll to the figure, and return the screen position of its first diamond."""
    figure = explorer.locator(".slrlab-figure")
    expect(figure).to_be_visible()
    return figure.evaluate(GET_HANDLE_POSITION_SCRIPT, "#d55e00")


def swipe(page, start, dy, dx=0, step_count=8):
    """Move one finger from the screen position `start` by `dy` and `dx`, and lift it at rest."""
    session, (x, y) = page.context.new_cdp_session(page), start

    def dispatch(phase, *points):
        session.send("Input.dispatchTouchEvent", {"type": f"touch{phase}", "touchPoints": points})
        page.evaluate("new Promise(requestAnimationFrame)")

    dispatch("Start", {"x": x, "y": y})
    for step in range(1, step_count + 1):
        dispatch("Move", {"x": x + dx * step / step_count, "y": y + dy * step / step_count})
    page.wait_for_timeout(200)  # a finger that is lifted in motion starts a fling
    dispatch("End")
    session.detach()
