"""A large form is decoded in pieces, to the same fields as a small one."""

from urllib.parse import urlencode

import pytest
from django.core.exceptions import TooManyFieldsSent
from django.http import QueryDict

from chatapp.web.large_forms import PIECE_BYTES, parse_form


@pytest.mark.parametrize("shift", range(9))
def test_no_character_is_cut_between_pieces(shift):
    text = "a" * shift + "字 😀+&=%\r\n" * PIECE_BYTES
    assert parse_form(urlencode({"content": text}).encode())["content"] == text


@pytest.mark.parametrize(
    "body", ["a=1&a=2&b", "&&a=&=b", "a=b=c", "a=%zz%4&b=%FF%", "a+b=字%20+", ""]
)
def test_odd_fields_are_as_django_reads_them(body):
    assert [*parse_form(body.encode()).lists()] == [*QueryDict(body.encode()).lists()]


def test_djangos_limit_on_fields_holds():
    with pytest.raises(TooManyFieldsSent):
        parse_form(b"a=1&" * 100_000)
