import io
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from chatapp import limits
from chatapp.attachments.cutting import cut
from chatapp.attachments.results import Reading
from chatapp.fulltext.stems import stems
from tests.attachments.reading import gaps_of, read, text_of
from tests.support.files import SCAN, document, pdf, picture


def size_of(jpeg):
    return Image.open(io.BytesIO(jpeg)).size


def mail(subject="Fees ☸"):
    message = EmailMessage()
    message["From"], message["Subject"] = "office@example.com", subject
    message.set_content("Please see the HTML version.")
    message.add_alternative("<style>p{}</style><p>It is <b>£3.50</b>.", subtype="html")
    return message


def test_an_email_gives_what_its_reader_sees_and_names_the_rest():
    message = mail()
    for name, data in [
        ("budget.xlsx", document("budget.xlsx")),
        ("permit.pdf", pdf("One", "Two")),
        ("scan.pdf", pdf(SCAN)),
        ("logo.png", picture()),
    ]:
        message.add_attachment(data, "application", "octet-stream", filename=name)
    message.add_attachment(mail("Forwarded"))
    result = read("a.eml", bytes(message))
    text = text_of(result)
    assert text.startswith(
        "From: office@example.com\nSubject: Fees ☸\n\nIt is **£3.50**."
    )
    for words in "| Refund |  | 40 |", "[page 2]\nTwo", "Subject: Forwarded":
        assert words in text
    assert gaps_of(result) == {
        "enclosures": "scan.pdf, logo.png",
        "enclosures-in-part": "budget.xlsx",
    }


@pytest.mark.parametrize("charset", ["", "; charset=us-ascii", "; charset=nonsense"])
def test_an_email_with_a_wrong_charset(charset):
    data = f"Subject: Tea\r\nContent-Type: text/plain{charset}\r\n\r\nIt is £3.50."
    assert text_of(read("a.eml", data.encode("cp1252"))).endswith("It is £3.50.")


def test_a_short_page_is_source_and_a_long_one_is_words():
    page = "<h1>Tides</h1><script>{}</script>"
    assert text_of(read("a.html", page.encode())) == page
    long = read("a.html", page.format("x" * limits.HTML_SOURCE_CHARS).encode())
    assert (text_of(long), gaps_of(long)) == ("# Tides", {"markup": ""})


@pytest.mark.parametrize(
    ("size", "tiles"),
    [
        ((1170, 2532), []),
        ((1170, 20_000), [(1170, 1568)] * 13 + [(1170, 656)]),
        ((3000, 400), [(1568, 400), (1512, 400)]),
        ((1170, 40_000), [(873, 1568)] * 20),
    ],
)
def test_a_long_screenshot_is_cut_into_legible_tiles(size, tiles):
    image = read("a.png", picture(size=size, mode="1", colour=1))
    assert [*map(size_of, image.tiles)] == tiles


def test_no_frame_is_dropped_in_silence():
    frames = {"save_all": True, "append_images": [Image.new("RGB", (40, 20), "blue")]}
    assert gaps_of(read("a.gif", picture("GIF", **frames))) == {"animation": ""}
    fax = read("a.tiff", picture("TIFF", **frames))
    colours = [Image.open(io.BytesIO(it.jpeg)).getpixel((0, 0)) for it in fax.pieces]
    assert colours == [pytest.approx(it, abs=4) for it in [(255, 0, 0), (0, 0, 255)]]


@given(
    st.lists(
        st.sampled_from(["a" * 700, "字" * 350, "😀", "\n", " ", "。"]), min_size=1
    )
)
def test_passages_are_short_and_join_to_the_text(bits):
    document = cut(Reading.of_text("".join(bits)))
    assert text_of(document) == "".join(bits)
    assert max(len(it.text.encode()) for it in document.pieces) <= limits.PASSAGE_BYTES


def test_an_email_as_programs_really_send_it():
    headers = "To: nobody:;, <\nContent-Type: text/html; charset=iso-8859-1\n\n"
    body = "<table><tr><td><table><tr><td>Rope<td>€3<tr><td>Tar<td>€4</table></table>"
    text = text_of(read("a.eml", (headers + body).encode("cp1252")))
    assert text.startswith("To: nobody:;, <")
    assert "| Rope | €3 |\n| Tar | €4 |" in text


@pytest.mark.parametrize(
    "forms",
    [
        "policy policies",
        "address addresses",
        "loss losses",
        "ship shipping shipped",
        "use used using",
    ],
)
def test_the_forms_of_a_word_have_one_stem(forms):
    assert len(stems(forms)) == 1
