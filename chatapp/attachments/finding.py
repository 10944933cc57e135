"""The passages of some files that best fit a question.

The index says which passages have each term, and a rare term counts for more. That
ranks alike on both databases, and weighs a bounded number of passages.
"""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from heapq import nlargest
from itertools import pairwise
from uuid import UUID

from chatapp import limits
from chatapp.attachments.models import Attachment, Passage
from chatapp.fulltext import matching
from chatapp.fulltext.stems import question_words, stem
from chatapp.fulltext.terms import UNSPACED

_SQLITE = "SELECT rowid FROM passage_search WHERE passage_search MATCH %s LIMIT %s"
# Fenced off from its limit, which would tempt the planner to scan every passage.
_POSTGRES = """
    WITH found AS MATERIALIZED (
        SELECT id FROM attachments_passage WHERE vector @@ %s::tsquery
    ) SELECT id FROM found LIMIT %s"""

_ONE_CHARACTER = re.compile(f"[{UNSPACED}]")
_COMMON_WEIGHT = 0.5
_AS_ASKED_BONUS = 0.5  # for the question's own form of a word, and more if it recurs
_PHRASE_BONUS = 0.3  # for a term that follows the same one in both


def file_term(file_id: UUID) -> str:
    """A term that no text yields, so that the index itself keeps files apart."""
    return f"§{file_id.hex}"


def find(files: Collection[Attachment], question: str, count: int) -> list[Passage]:
    """The best first."""
    words = question_words(question)
    if not (files and words):
        return []
    terms = list(dict.fromkeys(map(stem, words)))
    scope = matching.any_of(matching.whole(file_term(file.id)) for file in files)
    having = {term: _having(scope, [term]) for term in terms}
    total = sum(file.passage_count for file in files)
    weights = {t: math.log(1 + total / len(ids)) for t, ids in having.items() if ids}
    common = [t for t in weights if len(having[t]) > limits.COMMON_TERM_PASSAGES]

    scores: dict[int, float] = defaultdict(float)
    groups = [(having[term], weights[term]) for term in weights if term not in common]
    if common:  # together they may yet be rare
        groups.append((_having(scope, common) or having[common[0]], _COMMON_WEIGHT))
        weights |= dict.fromkeys(common, _COMMON_WEIGHT)
    for ids, weight in groups:
        for id_ in ids:
            scores[id_] += weight
    best = nlargest(limits.RERANKED_PASSAGES, scores, key=scores.__getitem__)
    passages = Passage.objects.filter(id__in=best).order_by("id")
    return nlargest(count, passages, key=lambda it: _score(it, words, weights))


def _having(scope: str, terms: Sequence[str]) -> list[int]:
    wanted = (
        matching.starting_with(t) if _ONE_CHARACTER.fullmatch(t) else matching.whole(t)
        for t in terms
    )
    condition = matching.all_of([*wanted, scope])
    most = limits.COMMON_TERM_PASSAGES + 1
    return matching.ids_from(_SQLITE, _POSTGRES, [condition, most])


def _score(passage: Passage, words: list[str], weights: Mapping[str, float]) -> float:
    """Its terms are stored in the order of their first use, so most phrases show."""
    own, text = passage.terms.split(), passage.text.lower()
    has, pairs = set(own), set(pairwise(own))
    score = 0.0
    for before, word in pairwise(["", *words]):
        term, uses = stem(word), text.count(word)
        if term in has or (uses and _ONE_CHARACTER.fullmatch(term)):
            as_asked = _AS_ASKED_BONUS * uses / (uses + 0.5)
            in_phrase = _PHRASE_BONUS * ((stem(before), term) in pairs)
            score += weights.get(term, 0) * (1 + as_asked + in_phrase)
    return score
