import base64
import io
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone
from PIL import ExifTags, Image, ImageChops

from chatapp import limits
from chatapp.attachments import reading
from chatapp.attachments.models import Attachment
from chatapp.attachments.results import CleanImage
from streaming.children.pool import Pool
from tests.support.client import Client, cookies_for
from tests.support.databases import on_both_databases
from tests.support.files import attach, pdf, picture, uploaded

GERMAN = (
    "Name;Straße;Größe\nMüller;Königsallee 3;1,80 €\nSchäfer;Am Löwentor 12;1,65 €\n"
)
CHINESE = (
    "姓名,部门,备注\n张伟,销售部,今天的会议推迟到下午三点\n王芳,市场部,请准时参加\n"
)


def read(name, data):
    content = reading.read_upload(1, name, uploaded(data))
    if isinstance(content, CleanImage):
        return content.jpeg
    return "".join(piece.text for piece in content.pieces)


def opened(jpeg):
    return Image.open(io.BytesIO(jpeg))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (GERMAN, "utf-8"),
        (GERMAN, "utf-8-sig"),
        (GERMAN, "utf-16"),
        (GERMAN, "cp1252"),
        (CHINESE, "gbk"),
        ("BMI,age\n22.5,40\n", "ascii"),  # it starts as a bitmap does
        ("é\n", "utf-8"),
        ("Name;Note\n" + "".join(f"{n};é\n" for n in range(40)), "utf-8"),
        ("Name;Stadt\n" + "João;São Paulo;ação\n" * 40, "cp1252"),
        ("\x1b[31mred\x1b[0m\n", "ascii"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_as_people_save_it(text, encoding, newline):
    assert read("a.csv", text.replace("\n", newline).encode(encoding)) == text


def test_a_guess_at_an_encoding_follows_the_browser_and_is_owned_up_to(alice):
    assert alice.upload("a.csv", GERMAN.encode()).json()["doubt"] == ""
    doubt = alice.upload("a.csv", b"Item,Price\nTea,\xa33.50\nScone,\xa32.75\n").json()[
        "doubt"
    ]
    assert "Windows-1252: “£3.50”" in doubt
    alice.http.headers["Accept-Language"] = "pl-PL,en;q=0.5"
    assert (
        "Łódź" in alice.upload("a.csv", "Łódź;Kraków".encode("cp1250")).json()["doubt"]
    )


def test_only_utf_16_with_no_mark_is_a_guess(alice):
    assert alice.upload("a.csv", GERMAN.encode("utf-16")).json()["doubt"] == ""
    assert (
        "Read as" in alice.upload("a.csv", GERMAN.encode("utf-16-le")).json()["doubt"]
    )


def test_a_log_that_was_cut_in_a_character_is_read():
    assert read("a.log", (CHINESE * 9).encode()[:-2]) == (CHINESE * 9)[:-2] + "\ufffd"


def test_a_stray_nul_is_mended():
    assert read("a.log", b"word " * 50 + b"\0") == "word " * 50 + "\ufffd"


@pytest.mark.parametrize("password", [None, ""], ids=["plain", "copy-protected"])
def test_a_pdf_gives_the_text_of_its_pages(password):
    assert read("a", pdf("One", "Two", password=password)) == "OneTwo"


def test_a_photo_is_upright_and_small_and_has_no_metadata():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "private"
    jpeg = read("a", picture("JPEG", (4000, 3000), exif=exif, comment="private"))
    assert opened(jpeg).size == (1176, limits.IMAGE_SIDE)
    assert (b"private" in jpeg, dict(opened(jpeg).getexif())) == (False, {})


@pytest.mark.parametrize(
    ("kind", "mode", "colour", "seen"),
    [
        ("PNG", "RGBA", (0, 0, 0, 0), (255, 255, 255)),
        ("PNG", "I;16", 0x8000, (128, 128, 128)),
        ("JPEG", "CMYK", (0, 255, 255, 0), (255, 0, 0)),
        ("GIF", "P", (0, 0, 255), (0, 0, 255)),
        *(
            (kind, "RGB", "blue", (0, 0, 255))
            for kind in ("WEBP", "AVIF", "BMP", "TIFF")
        ),
    ],
)
def test_every_kind_of_image_keeps_its_colour(kind, mode, colour, seen):
    jpeg = read("a", picture(kind, mode=mode, colour=colour))
    assert opened(jpeg).getpixel((0, 0)) == pytest.approx(seen, abs=4)


BINARY = b"PK\x03\x04\x14\0\x06\0" + bytes(range(256)) * 4
UNREADABLE = {
    "empty.txt": (lambda: b"", "empty"),
    "long.txt": (lambda: b"word " * 2_000_001, "10,000,000 characters"),
    "a.zip": (lambda: BINARY, "Attach the files in it"),
    "a.bin": (lambda: b"name".ljust(512, b"\0"), "not an image"),
    "a.DOCX": (lambda: BINARY, "damaged"),
    "a.heic": (lambda: BINARY, "Save it as JPEG"),
    "cut.png": (lambda: picture(size=(900, 900))[:-900], "damaged"),
    "vast.png": (lambda: picture(size=(9000, 9000), mode="1", colour=1), "pixels"),
    "cut.pdf": (lambda: pdf("One")[:100], "damaged"),
    "blank.pdf": (lambda: pdf(""), "empty"),
    "long.pdf": (lambda: pdf(*[""] * 3001), "3,000 pages"),
    "a.msg": (lambda: BINARY, "Save it as .eml"),
    "a.pages": (lambda: BINARY, "Export it as PDF"),
    "strip.png": (lambda: picture(size=(700, 60_000), mode="1", colour=1), "20 tiles"),
    "locked.pdf": (lambda: pdf("One", password="secret"), "password"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_names_the_cause(name):
    data, words = UNREADABLE[name]
    with pytest.raises(ValidationError, match=words):
        read(name, data())


def bound_readers(monkeypatch, **bounds):
    monkeypatch.setattr(
        reading, "_pool", Pool("test", replace(reading.BOUNDS, **bounds))
    )


def test_a_pdf_that_takes_too_long_is_given_up(monkeypatch):
    bound_readers(monkeypatch, seconds=0)
    with pytest.raises(ValidationError, match="takes too long"):
        read("a", pdf("a) Tj (" * 1_000_000))


def test_an_image_is_shrunk_with_no_copy_at_full_size(monkeypatch):
    bound_readers(monkeypatch, megabytes=250)  # it takes 79, and a copy in colour 317
    jpeg = read("a", picture(size=(8900, 8900), mode="1", colour=1))
    assert opened(jpeg).size == (limits.IMAGE_SIDE, limits.IMAGE_SIDE)


def test_a_file_that_takes_too_much_memory_is_refused_alone(monkeypatch):
    bound_readers(monkeypatch, megabytes=75)
    with pytest.raises(ValidationError, match="too much memory"):
        read("a", picture(size=(8900, 8900), mode="1", colour=1))
    assert opened(read("a", picture())).size == (40, 20)


def test_shrinking_in_strips_leaves_no_seams():
    whole, png = Image.radial_gradient("L").resize((6500, 3001)), io.BytesIO()
    whole.save(png, "PNG")
    small = opened(read("a", png.getvalue())).convert("L")
    whole.thumbnail((limits.IMAGE_SIDE, limits.IMAGE_SIDE))
    assert small.size == whole.size
    assert ImageChops.difference(small, whole).getextrema()[1] < 8


def test_files_reach_each_protocol_and_stay_with_an_edited_question(
    start_server, model
):
    server = start_server(
        CHAT_ANTHROPIC_BASE_URL=model.url, CHAT_TEXT_ONLY_MODELS="beta"
    )
    alice = Client(server.url, cookies_for("alice"))
    ids = [attach(alice, "a.png", picture()), attach(alice, "b.csv", b"x,y")]
    jpeg = base64.b64encode(alice.http.get(f"/attachments/{ids[0]}/").content).decode()
    text = '<file name="b.csv">\nx,y\n</file>'

    page = alice.send("", attachment=ids, model="anthropic:alpha")
    image, words = model.next_call().turns[0][1]
    assert (image["source"]["data"], words["text"]) == (jpeg, text)

    page = alice.edit(page, "Why?")
    image, words = model.next_call().turns[0][1]
    assert image["image_url"]["url"] == f"data:image/jpeg;base64,{jpeg}"
    assert words["text"] == f"{text}\n\nWhy?"

    refused = alice.send("Draft", attachment=ids, model="openai:beta")
    assert (refused.draft, "not take images" in refused.error) == ("Draft", True)
    alice.send("And now?", alice.stop(page), model="openai:beta")
    assert '"a.png" cannot be shown' in model.next_call().turns[0][1]


def test_a_refused_image_does_not_spoil_the_rest_of_the_chat(alice, model):
    page = alice.send("Look", attachment=attach(alice, "a.png", picture()))
    model.next_call().refuse(400, "image input is not supported")
    page = alice.ended(page)
    assert page.answer.reason == "images_refused"
    alice.send("Never mind", page)
    model.next_call().refuse(400, "image input is not supported")
    assert model.next_call().turns == [
        ("user", "(An image here cannot be shown to you.)\n\nLook\n\nNever mind")
    ]


def test_only_the_owner_gets_a_file_and_never_as_a_page(server, alice):
    page = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'
    kept = alice.upload('../图";.svg', page).json()["file"]
    response = alice.http.get(kept["url"])
    assert response.content == page
    assert response.headers["Content-Type"] == "application/octet-stream"
    assert response.headers["Content-Disposition"].startswith("attachment;")
    assert response.headers["X-Content-Type-Options"] == "nosniff"

    bob = Client(server.url, cookies_for("bob"))
    assert bob.http.get(kept["url"]).status_code == 404
    assert "no longer here" in bob.send("Hi", attachment=kept["id"]).error
    assert bob.send("Hi", attachment="x").status == 400


def test_a_large_document_comes_back_whole(alice):
    document = pdf("One").ljust(3 * limits.MIB)  # Django keeps this one on disk
    response = alice.http.get(alice.upload("a.pdf", document).json()["file"]["url"])
    assert response.content == document


def test_the_limits_on_size_and_count(alice):
    padded = picture("JPEG").ljust(limits.FILE_BYTES, b"\0")
    assert alice.upload("a.jpg", padded).status_code == 201
    assert "30 MB" in alice.upload("a.jpg", padded + b"\0").json()["error"]
    assert alice.upload("a.jpg", padded * 2).status_code == 413
    ids = [attach(alice, "a.txt", b"text") for _ in range(limits.FILES_PER_MESSAGE + 1)]
    assert "up to 10 files" in alice.send("Hi", attachment=ids).error
    assert alice.send("Hi", attachment=ids[1:]).status == 200


@on_both_databases
def test_files_go_with_their_chat_and_unsent_ones_after_a_week(tmp_path, alice):
    def on_disk():
        return sorted(p.read_text() for p in tmp_path.glob("*/data/uploads/*/*"))

    page = alice.send("Hi", attachment=attach(alice, "a.txt", b"sent"))
    attach(alice, "b.txt", b"abandoned")
    Attachment.objects.update(created_at=timezone.now() - timedelta(days=8))
    attach(alice, "c.txt", b"draft")
    assert on_disk() == ["draft", "sent"]
    alice.http.post(f"{page.path}delete/")
    assert on_disk() == ["draft"]
