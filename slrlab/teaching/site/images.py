"""A page's pictures, as files of their own."""

from base64 import b64decode
from io import BytesIO

from bs4 import BeautifulSoup, Tag
from PIL import Image

from slrlab.teaching.manifest import compute_checksum

PNG_URL_PREFIX = "data:image/png;base64,"


def extract_images(blocks: BeautifulSoup, root_url: str) -> dict[str, bytes]:
    """Move inline PNGs to files, which load after the text and are shared with the slides."""
    images = {}
    for tag, attribute in (("img", "src"), ("source", "srcset")):
        for image in blocks.select(f'{tag}[{attribute}^="{PNG_URL_PREFIX}"]'):
            content = b64decode(str(image[attribute]).removeprefix(PNG_URL_PREFIX))
            name = f"pictures/{compute_checksum(content)[:16]}.png"
            image[attribute], images[name] = root_url + name, content
            _reserve_space(image, *Image.open(BytesIO(content)).size)
    return images


def _reserve_space(image: Tag, width: int, height: int) -> None:
    """Give `image` the aspect ratio of its file, so that loading it causes no layout shift."""
    if image.parent and image.parent.name == "picture":  # the ratio depends on the chosen source
        image["height"] = str(round(int(str(image.get("width") or width)) * height / width))
        style = "height: auto"
    else:
        style = f"aspect-ratio: {width} / {height}"
    if image.name == "img":
        image["style"] = f"{style}; {image.get('style', '')}"
