"""Pages of unusual names and structures, wrapped in the theme."""

from unicodedata import normalize
from urllib.parse import unquote

from bs4 import BeautifulSoup

from slrlab.teaching.site.book import Page, build_book

NAMES = ["1 a#b", "2 50% c?", "labs/é", "labs/e\u0301 decomposed", "_draft", "v1.2", "genindex"]


def build_pages(bodies):
    pages = {name: Page("Lessons", "", body) for name, body in bodies.items()}
    files = build_book("Course", {"index": Page("", "", "<h1>Course</h1>")} | pages)
    return {
        name: BeautifulSoup(files[f"{name}.html"], "html.parser") for name in ["index", *bodies]
    }


def test_each_page_keeps_its_path_and_is_in_the_sidebar():
    pages = build_pages({name: f"<h1>{index}</h1>" for index, name in enumerate(NAMES)})
    links = pages["index"].select(".sidebar-tree a")
    expected = [normalize("NFC", f"{name}.html") for name in NAMES]
    assert [unquote(link["href"]) for link in links] == expected
    assert [pages[name].h1.contents[0] for name in NAMES] == list(map(str, range(len(NAMES))))


def test_irregular_headings_lose_no_content():
    body = (
        '<p>a</p><h3 id="b">b</h3><h1>title</h1>c &lt;i&gt;<!-- d --><h1 id="e">e</h1>'
        '<h2 id="f"><a href="f.html">f</a> <img src="g.png" alt="g"></h2>'
    )
    article = build_pages({"page": body})["page"].article
    for link in article.select(".headerlink"):
        link.extract()
    assert "".join(article.text.split()) == "titleabc<i>ef"
    assert [heading.name for heading in article.select("h1, h2, h3")] == ["h1", "h2", "h2", "h2"]
    assert article.select("h2 a[href='f.html']")
    assert article.select("h2 img[src='g.png']")
