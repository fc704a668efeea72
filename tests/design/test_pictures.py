"""`image`: only real pictures, from beside the file that names them, and nothing that runs."""

import json
from base64 import b64decode, b64encode
from io import BytesIO

import pytest
from PIL import Image
from pypdf import PdfReader
from support import gun

import vdesign
from vdesign.api.printing import export
from vdesign.base import limits
from vdesign.render.formats import LAYOUTS


def bitmap(format_="PNG", size=(40, 20), mode="RGB", **options):
    Image.new(mode, size, "gray").save(output := BytesIO(), format_, **options)
    return output.getvalue()


def svg(body='<rect width="9" height="9"/>', attributes=""):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f'<svg {spaces} viewBox="0 0 9 9" {attributes}>{body}</svg>'.encode()


@pytest.fixture
def armory(tmp_path):
    """Write a picture under `armory/`, and a gun that names it."""

    def armory(data, name="pictures/a.png", named=None):
        (tmp_path / "armory/pictures").mkdir(parents=True, exist_ok=True)
        (tmp_path / "armory" / name).write_bytes(data)
        (path := tmp_path / "armory/gun.wpn").write_text(gun(f"image: {named or name}"), "utf-8")
        return path

    return armory


def picture(path):
    result = vdesign.build(path)
    assert result.ok, result.diagnostics
    return result.designs[0].picture


def refusal(path):
    result = vdesign.build(path)
    (error,) = result.diagnostics
    assert not result.designs and error.span.source.line(error.line).count("image:") == 1
    return error.message


@pytest.mark.parametrize(
    ("data", "name", "media_type"),
    [
        (bitmap(), "a.png", "image/png"),
        (bitmap(mode="P", transparency=0), "A.PNG", "image/png"),
        (bitmap("JPEG", mode="CMYK"), "my rifle.jpeg", "image/jpeg"),
        (bitmap("JPEG"), "misnamed.png", "image/jpeg"),
        (b"\xef\xbb\xbf<?xml version='1.0'?>" + svg(), "a.svg", "image/svg+xml"),
    ],
    ids=["png", "palette", "cmyk", "misnamed", "svg"],
)
def test_the_content_says_what_a_picture_is(armory, data, name, media_type):
    assert picture(armory(data, name)).media_type == media_type


def test_a_windows_path_is_read_on_any_system(armory):
    path = armory(bitmap(), named=r'"pictures\a.png"')
    assert json.loads(export(path, format="json").data)["designs"][0]["image"] == "pictures/a.png"


def test_a_photograph_is_upright_small_and_has_no_metadata(armory):
    exif = Image.Exif()
    exif[0x0112], exif[0x010E] = 6, "plugh"  # turned a quarter, and a description
    data = bitmap("JPEG", (4000, 2000), exif=exif, comment="plugh") + b"plugh"

    found = picture(armory(data, "a.jpg")).data

    assert Image.open(BytesIO(found)).size == (600, 1200)
    assert b"plugh" not in found


def test_like_keeps_the_models_picture_from_the_models_folder(armory, write):
    armory(bitmap())
    copies = 'import "armory/gun.wpn"\ngun "A" like "Test" {}\ngun "B" like "Test" { image: none }'
    first, second = vdesign.build(write("copies.wpn", copies)).designs
    assert (first.picture.media_type, second.picture) == ("image/png", None)


@pytest.mark.parametrize(
    "named",
    ["../out.png", "pictures/../../out.png", "../absent.png", "{out}", "C:/out.png", r"..\out.png"],
)
def test_a_picture_outside_the_folder_is_refused(armory, tmp_path, named):
    (out := tmp_path / "out.png").write_bytes(bitmap())
    assert "in or under the folder" in refusal(armory(bitmap(), named=named.format(out=out)))


def test_a_link_may_not_lead_out_of_the_folder(armory, tmp_path):
    (tmp_path / "out.png").write_bytes(bitmap())
    armory(bitmap())
    (tmp_path / "armory/in.png").symlink_to("pictures/a.png")
    (tmp_path / "armory/out.png").symlink_to(tmp_path / "out.png")
    (tmp_path / "armory/up").symlink_to(tmp_path, target_is_directory=True)

    assert picture(armory(bitmap(), named="in.png"))
    for named in "out.png", "up/out.png":
        assert "in or under the folder" in refusal(armory(bitmap(), named=named))


LAUGHS = '<path id="0"/>' + "".join(
    f'<g id="{n}">' + f'<use href="#{n - 1}"/>' * 10 + "</g>" for n in range(1, 12)
)
UNFIT = {
    "text": (b"password=plugh", "not a PNG"),
    "empty": (b"", "not a PNG"),
    "gif": (bitmap("GIF"), "not a PNG"),
    "html": (b"<html><body/></html>", "starts with <svg"),
    "cut-png": (bitmap(size=(400, 400))[:-200], "damaged"),
    "false-png": (b"\x89PNG\r\n\x1a\nplugh", "damaged"),
    "cut-jpeg": (bitmap("JPEG")[:200], "damaged"),
    "script": (svg("<script>1</script>"), "script"),
    "handler": (svg(attributes='onload="1"'), "script"),
    "page": (svg("<foreignObject/>"), "script"),
    "image": (svg('<image href="b.png"/>'), "another file"),
    "xlink": (svg('<use xlink:href="b.svg#a"/>'), "another file"),
    "nested": (svg('<image href="data:image/svg+xml;base64,AA=="/>'), "another file"),
    "import": (svg("<style>@import 'b.css';</style>"), "another file"),
    "paint": (svg('<rect style="fill: URL( b.svg#a)"/>'), "another file"),
    "escape": (svg(r"<style>a { fill: u\72l(b.svg) }</style>"), "another file"),
    "entity": (b'<!DOCTYPE svg [<!ENTITY e SYSTEM "gun.wpn">]>' + svg("&e;"), "not a PNG"),
    "deep": (svg("<g>" * 5000 + "</g>" * 5000), "deep"),
    "laughs": (svg(LAUGHS), "shapes"),
    "loop": (svg('<g id="a"><use href="#a"/></g>'), "itself"),
}


@pytest.mark.parametrize(("data", "why"), UNFIT.values(), ids=UNFIT)
def test_what_is_no_harmless_picture_is_refused_unquoted(armory, data, why):
    message = refusal(armory(data, "a.svg"))
    assert why in message and "plugh" not in message


def test_limits_and_missing_files(armory, monkeypatch):
    assert "10 MB" in refusal(armory(bitmap() + bytes(limits.PICTURE_BYTES)))
    assert "no such file" in refusal(armory(bitmap(), named="b.png"))
    assert "must end in" in refusal(armory(bitmap(), named="gun.wpn"))
    monkeypatch.setattr(limits, "PICTURE_PIXELS", 800)
    assert "pixels" in refusal(armory(bitmap(size=(41, 20))))


def test_a_drawing_keeps_what_draws_and_loses_an_editors_data(armory):
    body = """
        <metadata>plugh</metadata><ink:view xmlns:ink="urn:ink" file="plugh"/><!-- plugh -->
        <linearGradient id="g"/><path id="p" d="M0 0h9" fill="url(#g)"/>
        <a xlink:href="plugh.html"><use xlink:href="#p"/><set attributeName="href" to="plugh"/></a>
    """
    found = picture(armory(svg(body), "a.svg")).data.decode()
    assert "plugh" not in found
    assert 'fill="url(#g)"' in found and '<g><use href="#p" />' in found


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_html_layout_embeds_it_as_an_image(armory, layout):
    path = armory(svg(), "a.svg")
    page = export(path, format="html", layout=layout).data.decode()
    assert f'src="{picture(path).uri}"' in page


@pytest.mark.parametrize("layout", LAYOUTS)
def test_html_embeds_a_shared_picture_once(armory, layout):
    path = armory(svg(), "a.svg")
    path.write_text(path.read_text("utf-8") + 'gun "Copy" like "Test" {}', "utf-8")
    page = export(path, format="html", layout=layout).data.decode()
    assert (page.count(picture(path).uri), page.count("<img ")) == (1, 2)


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_pdf_layout_embeds_it(armory, layout):
    pages = PdfReader(BytesIO(export(armory(bitmap()), format="pdf", layout=layout).data)).pages
    assert {each.image.size for page in pages for each in page.images} == {(40, 20)}


@pytest.mark.slow
@pytest.mark.parametrize("attributes", ['width="0"', 'width="-1" height="1e99"'])
def test_a_drawing_with_no_size_is_refused_before_it_breaks_a_pdf(armory, attributes):
    result = export(armory(svg(attributes=attributes), "a.svg"), format="pdf").result
    assert [each.code for each in result.diagnostics] == ["bad-image"]


def embedding(data):
    return svg(f'<image href="data:image/png;base64,{b64encode(data).decode()}"/>')


def test_a_bitmap_within_a_drawing_is_held_to_the_same_rules(armory, monkeypatch):
    photograph = bitmap("JPEG", comment=b"taken at home")
    drawing = picture(armory(embedding(photograph))).data
    inner = b64decode(drawing.partition(b"base64,")[2].partition(b'"')[0])
    assert Image.open(BytesIO(inner)).size == (40, 20) and b"at home" not in inner

    assert "damaged" in refusal(armory(embedding(svg())))
    assert "another file" in refusal(armory(svg('<image href="#/../b.png"/>')))
    monkeypatch.setattr(limits, "PICTURE_PIXELS", 99)
    assert "pixels" in refusal(armory(embedding(bitmap(size=(10, 10)))))


@pytest.mark.slow
def test_output_replaces_no_picture_and_no_text_is_named_pdf(armory, run):
    path = armory(svg(), "a.svg")

    for name in ("a.svg", "a.pdf"):
        assert run("build", path, "--format", "html", "-o", path.parent / name).returncode == 2

    assert (path.parent / "a.svg").read_bytes() == svg() and not (path.parent / "a.pdf").exists()
