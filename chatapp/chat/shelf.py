"""The files that an answer may draw on: its project's, and those of its branch."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from chatapp import limits
from chatapp.attachments.finding import find
from chatapp.attachments.models import Attachment, Passage
from chatapp.chat.models import Conversation, Message, Role
from chatapp.chat.tree import Tree
from streaming import documents
from streaming import limits as stream_limits
from streaming.documents import Document, Unit
from streaming.library import Hit, Library
from streaming.reasons import Reason

_PASSAGE_TOKENS = limits.PASSAGE_BYTES // stream_limits.BYTES_PER_TOKEN // 2  # at least
_PAGE_NUMBER = re.compile(
    r"(?i)\b(?:page|slide|p\.) ?(\d{1,4})\b|第 ?(\d{1,4}) ?[页頁张張]"
)
_FILES_FOR_A_PAGE = 3  # the newest, since a question seldom says which it means


class Shelf:
    def __init__(
        self, chat: Conversation, last_id: int | None, new: Iterable[Attachment] = ()
    ) -> None:
        """`new` are those of a question that is not yet stored."""
        self.project = chat.usable_project()
        self.shared = list(self.project.files.all()) if self.project else []
        own = [*_attached_up_to(chat, last_id), *new]
        self.files = list(dict.fromkeys([*self.shared, *own]))
        self.documents = [file for file in self.files if not file.is_image]
        self.names = dict(zip(self.files, _distinct(self.files), strict=True))

    @classmethod
    def of_answer(cls, answer_id: int) -> "Shelf":
        answers = Message.objects.select_related("conversation").defer("parts")
        answer = answers.get(id=answer_id)
        return cls(answer.conversation, answer.parent_id)

    def document(self, file: Attachment, passages: Iterable[Passage]) -> Document:
        document = _as_pictures(file) if file.is_image else file.as_document(passages)
        is_shared = file in self.shared
        return replace(document, name=self.names[file], is_the_projects=is_shared)

    def images(self) -> list[Document]:
        """The chat's own, which come and go with their messages."""
        own = (file for file in self.files if file not in self.shared)
        return [self.document(file, ()) for file in own if file.is_image]

    def library(self, questions: Sequence[str], most_tokens: int) -> Library:
        """It holds what could go into a prompt of that size, and little more."""
        files = [f for f in self.files if f in self.shared or not f.is_image]
        at_hand = _openings(files, self.shared, most_tokens)
        hits = self._hits(questions)
        for passage in hits:
            at_hand[passage.attachment_id][passage.number] = passage
        return Library(
            [
                self.document(file, (p for _, p in sorted(at_hand[file.id].items())))
                for file in files
            ],
            [Hit(str(passage.attachment_id), passage.number) for passage in hits],
        )

    def _hits(self, questions: Sequence[str]) -> list[Passage]:
        """Even files that fit may have to give way, if the model refuses them."""
        size = sum(file.text_tokens for file in self.documents)
        size += sum(file.picture_tokens for file in self.documents)
        if size < stream_limits.LEAST_FILE_TOKENS:
            return []
        found = (find(self.documents, it, limits.HITS_PER_QUESTION) for it in questions)
        ranked = [
            (rank * (age + 1), age, passage)  # an earlier question counts for less
            for age, passages in enumerate(found)
            for rank, passage in enumerate(passages, 1)
        ]
        by_rank = (passage for *_, passage in sorted(ranked, key=lambda it: it[:2]))
        best = dict.fromkeys([*self._pages_named_in(questions[0]), *by_rank])
        return list(best)[: limits.HITS_PER_QUESTION]

    def _pages_named_in(self, question: str) -> Iterator[Passage]:
        found = _PAGE_NUMBER.findall(question[-limits.SEARCHED_CHARS :])
        if pages := [int(western or chinese) for western, chinese in found]:
            paged = [file for file in self.documents if file.unit != Unit.PART]
            for file in paged[::-1][:_FILES_FOR_A_PAGE]:
                yield from file.passages.filter(page__in=pages)


def pictures_of(image: Attachment) -> list[Path]:
    paths = [*map(image.picture_path, image.pictured)] or [Path(image.file.path)]
    return [path for path in paths if path.exists()]


def _as_pictures(image: Attachment) -> Document:
    tiles = [
        documents.Passage(at, at + 1, 1, "", path, is_scan=True)
        for at, path in enumerate(pictures_of(image))
    ]
    sizes = image.page_count, image.page_count
    return Document(str(image.id), image.name, Unit.TILE, *sizes, tiles)


def _attached_up_to(chat: Conversation, last_id: int | None) -> list[Attachment]:
    if last_id is None:
        return []
    links = Message.attachments.through.objects.filter(
        message__conversation=chat, message__role=Role.USER
    )
    in_order = links.select_related("attachment").order_by(
        "message", "attachment__created_at"
    )
    if not (found := list(in_order)):
        return []
    tree = Tree(chat)
    branch = set(tree.path_to(last_id) if last_id in tree else ())
    # What a provider's filter has refused outright would fail every later question.
    filtered = chat.messages.filter(reason=Reason.CONTENT_FILTER)
    branch -= {m.parent_id for m in filtered if m.id in branch and not m.text.strip()}
    return [link.attachment for link in found if link.message_id in branch]


def _openings(
    files: Sequence[Attachment], shared: Sequence[Attachment], tokens: int
) -> dict[object, dict[int, Passage]]:
    """By file and number: all of those that could fit, and the start of the others."""
    own = [file for file in reversed(files) if file not in shared]
    lengths = dict.fromkeys(files, 1)
    for group in own, sorted(shared, key=lambda file: file.passage_count):
        left = tokens
        for file in group:
            if file.text_tokens <= left:
                lengths[file], left = file.passage_count, left - file.text_tokens
    if long := next((f for f in own if lengths[f] < f.passage_count), None):
        lengths[long] = max(1, tokens // _PASSAGE_TOKENS)

    found: dict[object, dict[int, Passage]] = {file.id: {} for file in files}
    passages = Passage.objects.defer("terms").order_by()
    whole = [file for file in files if lengths[file] >= file.passage_count]
    others = passages.filter(attachment__in=lengths.keys() - whole)
    rows = [
        *passages.filter(attachment__in=whole),
        *others.filter(number=0),
        *others.filter(attachment__in=[f for f in files if f.pictured], is_scan=True),
        *(others.filter(attachment=long, number__lt=lengths[long]) if long else ()),
    ]
    for passage in rows:
        found[passage.attachment_id][passage.number] = passage
    return found


def _distinct(files: Iterable[Attachment]) -> Iterator[str]:
    """A model asks for a file by its name."""
    seen: Counter[str] = Counter()
    for file in files:
        seen[file.name] += 1
        yield f"{file.name} ({seen[file.name]})" if seen[file.name] > 1 else file.name
