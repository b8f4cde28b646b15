"""Render cells as HTML, with nbconvert's Markdown renderer and Pygments."""

from base64 import b64encode
from html import escape
from typing import Any

from nbconvert.filters.ansi import strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer


class MathRenderer(IPythonRenderer):
    """Tags mathematics, so that KaTeX never interprets a dollar sign in code or data."""

    def inline_math(self, body: str) -> str:
        return f'<span class="math">{escape(body)}</span>'

    def block_math(self, body: str) -> str:
        return f'<span class="math display">{escape(body)}</span>'

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(f"\\begin{{{name}}}{body}\\end{{{name}}}")


def render_markdown(source: str, attachments: Any = None) -> str:
    renderer = MathRenderer(escape=False, exclude_anchor_links=True, attachments=attachments)
    return MarkdownWithMath(renderer).render(source)


def render_code(source: str) -> str:
    return _render_lines(highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)), "highlight")


def _render_lines(html: str, css_class: str) -> str:
    """Wrap each line in an element, for hanging indents and for breaks between slides."""
    lines = "".join(f'<span class="line">{line}\n</span>' for line in html.rstrip().split("\n"))
    return f'<pre class="{css_class}">{lines}</pre>'


def render_output(output: Any) -> str:
    if output.output_type == "stream":
        return _render_text(output.text, output.name)
    if output.output_type == "error":  # a traceback would expose local paths
        return _render_text(f"{output.ename}: {output.evalue}", "error")
    data = output.data
    if "text/html" in data:
        return f'<div class="output">{data["text/html"]}</div>'
    for mime in ("image/svg+xml", "image/png", "image/jpeg"):
        if mime in data:
            encoded = b64encode(data[mime].encode()).decode() if "svg" in mime else data[mime]
            alt = output.metadata.get(mime, {}).get("alt", data.get("text/plain", ""))
            image = f'<img alt="{escape(alt)}" src="data:{mime};base64,{escape(encoded)}">'
            return f'<div class="output">{image}</div>'
    if markdown := data.get("text/markdown") or data.get("text/latex"):
        return f'<div class="output">{render_markdown(markdown)}</div>'
    return _render_text(data.get("text/plain", ""))


def _render_text(text: str, css_class: str = "") -> str:
    # Keep only the text after a line's last carriage return, as a terminal does.
    lines = strip_ansi(text).replace("\r\n", "\n").split("\n")
    text = "\n".join(line.rpartition("\r")[2] for line in lines).rstrip()
    return _render_lines(escape(text), f"output {css_class}") if text else ""
