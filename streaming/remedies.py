"""The ways to ask again in a form that a model may take."""

from enum import StrEnum


class Remedy(StrEnum):
    """The values are stored with answers, so they stay."""

    # Things that the user would miss.
    NO_OLD_IMAGES = "old-images"
    NO_TOOLS = "tools"
    NO_UNION_TOOLS = "union-tools"
    NO_SCHEMA = "schema"
    NO_PARAMETERS = "parameters"
    NO_BLOCKED_QUESTIONS = "blocked-questions"
    NO_SEARCH = "search"

    # These are only ever said. No refusal leads to them by name, and none is learned.
    SHORT_RESULTS = "results"
    REFUSED_TOOLS = "refused-tools"
    ABSENT_TOOLS = "absent-tools"
    FAILED_SEARCH = "failed-search"
    EMPTY_SEARCH = "empty-search"
    LOST_PICTURE = "picture"
    SURPLUS_SOURCES = "sources"

    # Things that we add of our own accord.
    NO_EXTRAS = "extras"  # the next two, and caching
    NO_SUMMARY = "summary"
    NO_USAGE = "usage"
    NO_THOUGHTS = "thoughts"

    # The same request, spelled otherwise.
    NO_PROVIDER_SEARCH = "provider-search"  # ours stands in, if there is one
    RESPONSES_API = "responses-api"
    COMPLETION_TOKENS = "completion-tokens"
    SIGNED_CALLS = "signed-calls"
    REASONED_CALLS = "reasoned-calls"


# An answer says so whenever one of these is left out.
MISSED = frozenset(
    {
        *(Remedy.NO_OLD_IMAGES, Remedy.NO_TOOLS, Remedy.NO_UNION_TOOLS),
        *(Remedy.NO_SCHEMA, Remedy.NO_PARAMETERS, Remedy.NO_BLOCKED_QUESTIONS),
        *(Remedy.REFUSED_TOOLS, Remedy.ABSENT_TOOLS, Remedy.NO_SEARCH),
    }
)
# These change nothing that a program has asked for.
LOSSLESS = frozenset(
    {
        *(Remedy.NO_EXTRAS, Remedy.NO_SUMMARY, Remedy.NO_USAGE, Remedy.NO_THOUGHTS),
        *(Remedy.RESPONSES_API, Remedy.COMPLETION_TOKENS),
        *(Remedy.SIGNED_CALLS, Remedy.REASONED_CALLS),
    }
)
# Only the answer that met the refusal says so.
OUR_OWN = frozenset(
    {Remedy.NO_EXTRAS, Remedy.NO_SUMMARY, Remedy.NO_USAGE, Remedy.NO_THOUGHTS}
)
