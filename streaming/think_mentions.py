"""Tells a </think> that ends reasoning from one that is being talked about."""

import re

OPEN, CLOSE = "<think>", "</think>"

# How long text is held after a tag, to see whether a code span or quotation closes.
_LOOKAHEAD_CHARS = 200
_RECENT_CHARS = 4  # enough to see an indented block of code

_FENCE = re.compile(r"(?:[ \t>*+.)\d-])*+(`{3,}+(?!.*`)|~{3,}+)(.*)")
_MARK = re.compile(rf'\\[\\"]|`+|["“”]|{OPEN}')
# As in "the </think> tag", "(</think>)" and "用</think>标签".
_MID_SENTENCE = re.compile(r"(?:[^\s.!?…。！？] |['‘(（「『\[*_\u3040-\u9fff])\Z")
_SENTENCE_GOES_ON = re.compile(
    r" [a-z(|—–]| ?(?:[.,;:?'’)\]，。、；：？）」』]|标[签记]|標[籤記]|タグ)|[*_]+\W"
)
_SENTENCE_CHARS = 3  # the most that the pattern above needs, bold included


class Mentions:
    """Follows the code, quotations and pairs of tags in a text as it arrives."""

    def __init__(self) -> None:
        self.has_read = False
        self._unscanned: list[str] = []  # since the last tag
        self._recent = ""  # the end of the current line
        self._fence = ""  # that is open
        self._span = ""  # what would close this line's open code span or quotation
        self._is_paired = False  # the text has an opening tag of its own

    def find_closer(
        self, text: str, *, is_lone: bool, is_last: bool
    ) -> tuple[int, bool]:
        """How much of `text` is surely words, and whether a closing tag follows that.

        The rest must be given again, with whatever arrives next.
        """
        start = 0
        while (at := text.find(CLOSE, start)) >= 0:
            self._read(text[start:at])
            self._scan()
            start = at + len(CLOSE)
            after = text[start : start + _LOOKAHEAD_CHARS]
            judge = self._lone_tag_closes if is_lone else self._block_closes
            closes = judge(after, is_last)
            if closes is not False:
                return at, bool(closes)
            self._is_paired &= bool(self._fence or self._span)
            self._read(CLOSE)
        end = text.rfind("<", start)
        if is_last or end < 0 or not CLOSE.startswith(text[end:]):
            end = len(text)
        self._read(text[start:end])
        return end, False

    def _block_closes(self, after: str, is_last: bool) -> bool | None:
        """None means too soon to say. A mistake here would hide the whole answer."""
        if self._span and not (after or is_last):
            return None
        return not (self._span and after.startswith(self._span[0]))

    def _lone_tag_closes(self, after: str, is_last: bool) -> bool | None:
        """None means too soon to say."""
        if self._fence or self._is_paired or self._recent == " " * _RECENT_CHARS:
            return False
        line, line_break, _ = after.partition("\n")
        if self._span:
            if self._span in line or len(line) == _LOOKAHEAD_CHARS:
                return False
            if line_break:
                return True
            return self._span != '"' if is_last else None  # JSON may be cut short
        if not _MID_SENTENCE.search(self._recent):
            return True
        if _SENTENCE_GOES_ON.match(after[:_SENTENCE_CHARS]):
            return False
        if line_break or len(line) >= _SENTENCE_CHARS:
            return True
        return bool(line) if is_last else None

    def _read(self, words: str) -> None:
        if words:
            self.has_read = True
            self._unscanned.append(words)

    def _scan(self) -> None:
        """Only at a tag, which most answers never reach, and which cuts no mark."""
        for number, line in enumerate("".join(self._unscanned).split("\n")):
            if number:
                self._recent = self._span = ""
            if not self._recent and (fence := _FENCE.match(line)):
                self._note_fence(*fence.groups())
            elif not self._fence:
                for mark in _MARK.findall(line):
                    self._note_mark(mark)
            self._recent = (self._recent + line)[-_RECENT_CHARS:]
        self._unscanned = []

    def _note_fence(self, marks: str, label: str) -> None:
        if not self._fence:
            self._fence = marks
        elif marks.startswith(self._fence) and not label.strip():
            self._fence = ""

    def _note_mark(self, mark: str) -> None:
        if self._span:
            self._span = "" if mark == self._span else self._span
        elif mark == OPEN:
            self._is_paired = True
        elif mark[0] in '`"“':
            self._span = mark.replace("“", "”")
