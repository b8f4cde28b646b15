"""How a notebook's cells become slides, fragments and speaker's notes."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

pytestmark = pytest.mark.jupyterlab  # for the site extra


def create_cell(source, slide_type="", tags=(), html=None):
    metadata = {"slideshow": {"slide_type": slide_type}, "tags": list(tags)}
    if html is None:
        return new_markdown_cell(source, metadata=metadata)
    outputs = [new_output("display_data", {"text/html": html})]
    return new_code_cell(source, metadata=metadata, outputs=outputs)


def summarize_slides(*cells):
    """Return each slide's immediately visible words, its fragments and its notes."""
    from slrlab.teaching.site.slides import split_into_slides
    from slrlab.teaching.site.templating import render_cell

    summaries = []
    for slide in split_into_slides([(cell, render_cell(cell)) for cell in cells]):
        notes, fragments, visible = " ".join(tag.text for tag in slide.notes).split(), [], []
        for block in slide.blocks:
            is_fragment = "fragment" in block.get_attribute_list("class")
            nested = [block] if is_fragment else [t.extract() for t in block.select(".fragment")]
            fragments += [tag.text.strip() for tag in nested]
            visible += [] if is_fragment else block.text.split()
        summaries.append((visible, fragments, notes))
    return summaries


def test_slide_types():
    assert summarize_slides(
        create_cell("### One\n\nshown", "slide"),
        create_cell("later", "fragment"),
        create_cell("reading", "notes"),
        create_cell("hidden", "skip"),
        create_cell("private", tags=["teaching-note"]),
        create_cell("continued", "subslide"),
        create_cell("## Untyped\n\ntext"),
    ) == [
        (["One", "shown"], ["later"], ["reading", "private"]),
        (["One", "continued"], [], []),
        (["Untyped", "text"], [], []),
    ]


def test_answers_are_fragments_and_text_after_a_rule_is_a_note():
    fold = '<details class="slrlab-fold"><summary>Show the result</summary><p>42</p></details>'
    assert summarize_slides(
        create_cell("### Why?", "slide"),
        create_cell("<details><summary>Answer</summary>\n\nB\n\n---\n\nbecause\n\n</details>"),
        create_cell("slr.fold(42)", html=fold),
        create_cell("uncollapsed", tags=["answer"]),
    ) == [(["Why?"], ["B", "42", "uncollapsed"], ["because"])]


def test_code_is_shown_unless_it_draws_a_picture_or_is_tagged():
    assert summarize_slides(
        create_cell("shown", html="1"),
        create_cell("plot", html="<img alt='a'>2"),
        create_cell("tagged", tags=["hide-code"], html="3<details>glossary</details>"),
    ) == [(["shown", "1", "2", "3"], [], [])]
