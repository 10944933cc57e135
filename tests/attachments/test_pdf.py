import io

import pytest
from PIL import Image
from pypdf import Transformation
from pypdf.annotations import Text
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, TextStringObject

from chatapp import limits
from tests.attachments.reading import gaps_of, pages_of, read, text_of
from tests.support.files import SCAN, pdf

LEDGER = [
    *[(40, 700, "Item"), (200, 700, "Debit"), (300, 700, "Credit")],
    *[(40, 686, "Rent of the shed"), (200, 686, "800")],
    *[(40, 672, "Salary"), (300, 672, "2500")],
]


def column_of(text, word):
    return next(line.index(word) for line in text.splitlines() if word in line)


def printed(browser, html):
    page = browser.new_page()
    page.set_content(html)
    data = page.pdf(print_background=True)
    page.close()
    return read("a.pdf", data)


@pytest.mark.parametrize("degrees", [0, 90, 270])
def test_a_blank_cell_keeps_its_column(degrees):
    def turn(writer):
        around = Transformation().translate(-250, -600).rotate(degrees)
        writer.pages[0].add_transformation(around.translate(300, 400))
        writer.pages[0].rotate(degrees)

    text = text_of(read("a.pdf", pdf(LEDGER, change=turn)))
    assert column_of(text, "800") == column_of(text, "Debit")
    assert column_of(text, "2500") == column_of(text, "Credit")


def test_so_it_does_in_a_table_with_no_room_between_its_columns(browser):
    rows = ["<th>Item<th>Debit<th>Credit", "<td>Rent<td>800<td>", "<td>Pay<td><td>2500"]
    text = text_of(printed(browser, "<tr>".join(["<table>", *rows])))
    for number, heading in ("800", "Debit"), ("2500", "Credit"):
        assert column_of(text, number) == pytest.approx(column_of(text, heading), abs=1)


def test_prose_and_a_running_header_get_no_padding():
    page = [(40, 800, "Harbour"), (500, 800, "Page 1"), (60, 700, "An indented line.")]
    assert pages_of(read("a.pdf", pdf(page))) == ["Harbour Page 1\nAn indented line."]


def test_symbols_and_hebrew_come_as_written_on_a_page_with_little_else(browser):
    lines = ["∑ α ≤ ∞", "הסכום הכולל הוא"]
    page = printed(browser, "<p>{}<p dir=rtl>{}".format(*lines))
    assert (text_of(page).splitlines(), gaps_of(page)) == (lines, {})


def test_arabic_goes_as_a_picture_too(browser):
    page = printed(browser, "<p dir=rtl>المبلغ الإجمالي هو دينار")
    assert (gaps_of(page), bool(page.pieces[0].jpeg)) == ({"jumbled": "1"}, True)


def test_a_filled_form_a_comment_and_an_enclosure():
    def fill(writer):
        names = {"/Type": "/Annot", "/Subtype": "/Widget", "/FT": "/Tx"}
        field = DictionaryObject(
            {NameObject(k): NameObject(v) for k, v in names.items()}
        )
        field[NameObject("/T")] = TextStringObject("Vessel")
        field[NameObject("/V")] = TextStringObject("海鸥")
        field[NameObject("/Rect")] = writer.pages[0].mediabox
        fields = ArrayObject([writer.add_annotation(0, field).indirect_reference])
        form = DictionaryObject({NameObject("/Fields"): fields})
        writer.root_object[NameObject("/AcroForm")] = form
        writer.add_annotation(0, Text(rect=(1, 1, 9, 9), text="Sign here"))
        writer.add_attachment("terms.txt", b"Terms")

    form = read("a.pdf", pdf("Permit", change=fill))
    assert text_of(form) == "Permit\n\nForm field Vessel: 海鸥\n\nComment: Sign here"
    assert gaps_of(form) == {"enclosures": "terms.txt"}


def test_a_scan_among_text_is_drawn_and_a_blank_page_is_not():
    mixed = read("a.pdf", pdf("One", SCAN, "", "Four"))
    assert pages_of(mixed) == ["One", "", "", "Four"]
    assert [piece.is_scan for piece in mixed.pieces] == [False, True, False, False]
    assert Image.open(io.BytesIO(mixed.pieces[1].jpeg)).height == limits.IMAGE_SIDE
    assert gaps_of(mixed) == {"scans": "2"}


def test_scans_past_the_limit_are_named():
    scans = read("a.pdf", pdf(*[SCAN] * 23))
    assert gaps_of(scans) == {"scans": "1–20", "unread-scans": "21–23"}


def test_files_that_were_once_misread(shared_data):
    def made(name):
        return text_of(read(name, (shared_data / "documents" / name).read_bytes()))

    assert "一月工作计划：用户人数增长百分之十" in made("made/print-zh.pdf")
    assert "Hélène;Orléans" in made("made/fr-cp1252.csv")
    stock = made("sparse-table.pdf")
    assert column_of(stock, "156") == column_of(stock, "Actual")


def test_a_table_that_is_drawn_by_columns_gets_its_rows_back():
    by_columns = sorted(LEDGER, key=lambda cell: cell[0])
    assert text_of(read("a.pdf", pdf(by_columns))) == text_of(
        read("a.pdf", pdf(LEDGER))
    )


def test_columns_of_prose_stay_apart():
    words = "and so the line goes on for a while"
    page = [(x, 700 - 14 * n, f"{x}.{n} {words}") for x in (40, 320) for n in range(4)]
    assert text_of(read("a.pdf", pdf(page))).splitlines() == [text for *_, text in page]


def test_a_row_keeps_its_column_after_a_long_description():
    wrapped = [
        (40, 650 - 14 * n, "Transfer from the savings account at home")
        for n in range(6)
    ]
    text = text_of(read("a.pdf", pdf([*LEDGER, *wrapped, (300, 560, "7.00")])))
    assert column_of(text, "7.00") == column_of(text, "Credit")


@pytest.mark.parametrize(
    ("html", "gaps"),
    [
        (
            "".join(
                f"<p style='background:red;width:{n}0px'>&nbsp;" for n in range(3, 9)
            ),
            True,
        ),
        ("<svg><circle cx=75 cy=75 r=75 /></svg>", True),
        ("<table border>" + "<tr><td>Mon<td>Tue<td>Wed" * 20 + "</table>", False),
    ],
    ids=["bars", "pie", "ruled table"],
)
def test_a_chart_is_owned_up_to(browser, html, gaps):
    page = printed(browser, f"<p>{'This is how the revenue grew. ' * 9}</p>{html}")
    assert gaps_of(page) == ({"pictures-on-pages": "1"} if gaps else {})
