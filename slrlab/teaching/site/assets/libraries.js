// Third-party libraries load asynchronously, so that a slow CDN never blocks the text.
import urls from "./urls.js";

const siteRoot = new URL("..", import.meta.url);
const resolveUrl = (url) => new URL(url, siteRoot).href;
export const runtimeUrls = { loader: resolveUrl("assets/python.js"), files: resolveUrl("lite/files/") };

export function loadLibrary(name, path) {
  const url = resolveUrl(urls[name] + path);
  const [tag, attributes] = path.endsWith(".css")
    ? ["link", { rel: "stylesheet", href: url }]
    : ["script", { src: url }];
  return new Promise((onload, onerror) => {
    document.head.prepend(Object.assign(document.createElement(tag), attributes, { onload, onerror }));
  });
}

// If KaTeX fails to load, formulas remain as TeX source.
export async function typesetMath() {
  const formulas = document.querySelectorAll(".math");
  if (!formulas.length) return;
  try {
    const paths = ["dist/katex.min.css", "dist/katex.min.js"];
    await Promise.all(paths.map((path) => loadLibrary("katex", path)));
  } catch {
    return;
  }
  for (const formula of formulas) {
    const tex = formula.textContent;
    const options = { displayMode: formula.classList.contains("display"), strict: false };
    // Render side-by-side equations separately, so that they can stack on a narrow screen.
    const parts = options.displayMode ? tex.split(/(?:\\qquad\s*)+/) : [tex];
    try {
      formula.innerHTML = parts.map((part) => katex.renderToString(part, options)).join("");
    } catch {
      katex.render(tex, formula, { ...options, throwOnError: false });
    }
  }
  document.body.getBoundingClientRect(); // forces layout, which requests the fonts
  await document.fonts.ready;
}
