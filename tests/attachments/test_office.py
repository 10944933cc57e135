import io
import json
import re
import zipfile

import pytest

from chatapp import limits
from chatapp.attachments.results import Refusal
from tests.attachments.reading import gaps_of, pages_of, read, text_of
from tests.support.files import document, rezipped


def sample(name):
    return read(name, document(name))


@pytest.mark.parametrize("kind", ["docx", "doc", "odt", "rtf", "epub"])
def test_a_report_keeps_its_table_footnote_comment_and_header(kind):
    report = sample(f"report.{kind}")
    wanted = ["港口报告", "£3.50", "| Refund |  | 40 |", "Winter rates differ."]
    if kind != "epub":  # which was saved without them
        wanted += [": Check the tide tables.", "footer: Confidential draft"]
    assert [words for words in wanted if words not in text_of(report)] == []
    assert gaps_of(report) == {"pictures": "1"}


def test_a_comment_says_what_it_is_about():
    said = "Comment by Reviewer on “Dredging starts in May.”: Check the tide tables."
    assert said in text_of(sample("report.docx"))


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_a_workbook_names_its_sheet_and_what_is_hidden(kind):
    book = sample(f"budget.{kind}")
    text, gaps = text_of(book), gaps_of(book)
    assert text.startswith("## Budget 预算\n\n| Item | Debit | Credit |")
    assert ("Paid in cash." in text, "Not for the meeting" in text) == (True, False)
    assert gaps.pop("hidden-sheets") == "Salaries"
    assert gaps == ({} if "Folded away" in text else {"hidden-cells": "Budget 预算"})


def test_a_formula_with_no_result_is_owned_up_to():
    def add_formula(sheet):
        return re.sub(rb"(</row>)", rb'<c r="D1"><f>1+1</f><v/></c>\1', sheet, count=1)

    book = read("a.xlsx", rezipped(document("budget.xlsx"), sheet1=add_formula))
    assert gaps_of(book)["uncalculated"] == "Budget 预算"


@pytest.mark.parametrize("kind", ["pptx", "ppt", "odp"])
def test_slides_keep_their_numbers_past_one_with_no_text(kind):
    talk = sample(f"talk.{kind}")
    *first, last = pages_of(talk)
    assert (talk.unit, first) == ("slide", ["Welcome aboard", "", "Spare figures"])
    assert ("Next year 明年" in last, "> Pause for questions." in last) == (True, True)
    assert ("three or four?" in last) is not ("unread-comments" in gaps_of(talk))


@pytest.mark.parametrize("name", ["REPORT.DOCX", "report.doc", "report", "report.txt"])
def test_the_content_decides_the_format(name):
    assert read(name, document("report.docx")) == sample("report.docx")


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"<html><table><tr><th>A<b>1</b></th></tr></table>", "| A**1** |"),
        (b"Item\tDebit\nRent\t800\n", "Item\tDebit\nRent\t800\n"),
    ],
)
def test_an_export_that_only_calls_itself_excel_is_read(data, text):
    assert text in text_of(read("export.xls", data))


@pytest.mark.parametrize(
    "name",
    [
        "report.docx",
        "report.odt",
        "report.epub",
        "budget.xlsx",
        "talk.pptx",
        "talk.ppt",
    ],
)
def test_a_file_that_was_cut_off_is_damaged(name):
    assert read(name, document(name)[:1500]) is Refusal.DAMAGED_DOCUMENT


def test_a_locked_file_says_so():
    def lock(manifest):
        return manifest.replace(
            b"/>", b"><manifest:encryption-data/></manifest:file-entry>", 1
        )

    assert (
        read("a.odt", rezipped(document("report.odt"), manifest=lock)) is Refusal.LOCKED
    )


def test_a_file_of_pictures_says_so():
    def wordless(xml):
        return re.sub(
            rb"<w:tbl>.*</w:tbl>|<w:t[ >].*?</w:t>|<w:\w+Reference [^>]*>", b"", xml
        )

    parts = dict.fromkeys(["document", "header1", "footnotes"], wordless)
    data = rezipped(document("report.docx"), **parts, comments=lambda _: b"<a/>")
    assert read("a.docx", data) is Refusal.ONLY_PICTURES


def test_an_archive_that_unpacks_too_far_is_refused_unopened(monkeypatch):
    data = io.BytesIO(document("report.docx"))
    with zipfile.ZipFile(data, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/padding.xml", b" " * 2 * limits.MIB)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MIB)
    assert read("a.docx", data.getvalue()) is Refusal.UNPACKS_TOO_FAR


def test_other_peoples_files_give_what_they_must(shared_data):
    folder, wrong = shared_data / "documents", []
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    for entry in (it for it in manifest if it["must_contain"]):
        text = text_of(read(entry["file"], (folder / entry["file"]).read_bytes()))
        wrong += [words for words in entry["must_contain"] if words not in text]
        wrong += [words for words in entry.get("must_not_contain", []) if words in text]
    assert (wrong, len(manifest) > 15) == ([], True)


def with_runs(runs):
    def add(xml):
        return xml.replace(b"<w:body>", f"<w:body><w:p>{runs}</w:p>".encode())

    return text_of(read("a.docx", rezipped(document("report.docx"), document=add)))


def field(definition):
    mark = '<w:r><w:fldChar w:fldCharType="{}">{}</w:fldChar></w:r>'
    return mark.format("begin", f"<w:ffData>{definition}</w:ffData>") + mark.format(
        "end", ""
    )


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        ("<w:r><w:t>10</w:t><w:noBreakHyphen/><w:t>20</w:t></w:r>", "10-20"),
        ('<w:r><w:sym w:font="Symbol" w:char="F06D"/><w:t>g</w:t></w:r>', "μg"),
        (
            '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>-6</w:t></w:r>',
            "⁻⁶",
        ),
        (field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'), "☑"),
        (
            field(
                '<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'
            ),
            "☐",
        ),
        (
            field(
                '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Yes"/>'
                '<w:listEntry w:val="No"/></w:ddList>'
            ),
            "No",
        ),
    ],
)
def test_what_word_shows_beside_its_text(runs, shown):
    assert with_runs(runs).splitlines()[0].strip() == shown


def test_a_tab_in_a_header_parts_its_words():
    def tabbed(xml):
        return xml.replace(b"Confidential draft", b"Ref</w:t><w:tab/><w:t>12")

    assert "Ref 12" in text_of(
        read("a.docx", rezipped(document("report.docx"), header1=tabbed))
    )


def test_a_cells_note_quotes_its_cell():
    assert "Comment on Budget 预算!C2 (“40”): Paid" in text_of(sample("budget.xlsx"))


def test_a_title_stays_on_its_own_slide():
    def as_titles(xml):
        return re.sub(
            rb"<draw:frame (?![^>]*:class=)", rb'\g<0>presentation:class="title" ', xml
        )

    talk = read("a.odp", rezipped(document("talk.odp"), content=as_titles))
    assert pages_of(talk)[:3] == ["## Welcome aboard", "", "## Spare figures"]


def test_rtf_gives_its_text_boxes_and_owns_up_to_an_old_form():
    box = rb"{\shp{\*\shpinst{\shptxt {\b VAT} is extra}}}"
    result = read(
        "a.rtf", rb"{\rtf1 Fees" + box + rb"{\field{\*\fldinst FORMCHECKBOX}}}"
    )
    assert ("is extra" in text_of(result), gaps_of(result)) == (True, {"symbols": ""})
