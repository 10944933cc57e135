"""All that we ourselves put into a call's result.

It is stored and sent to the model in English. A page knows each sentence by its
template, and shows it in the reader's language. So a template that is reworded
leaves the results that were stored before it in English.
"""

from enum import StrEnum


def gettext_noop(text: str) -> str:
    """Marks text for the application's catalogues. `makemessages` seeks this name."""
    return text


class Failure(StrEnum):
    """The whole of a failed call's result."""

    TOO_MANY_CALLS = gettext_noop("Make at most {count} calls at once.")
    NO_SUCH_TOOL = gettext_noop("There is no tool named {name}.")
    TOOL_GONE = gettext_noop("This tool is no longer available.")
    NOT_AN_OBJECT = gettext_noop("The arguments are not a JSON object.")
    BAD_ARGUMENTS = gettext_noop("The arguments are not valid. {problem}")
    TIMED_OUT = gettext_noop("No result came in {seconds} s. It may have taken effect.")
    SERVER_FAILED = gettext_noop(
        "The tool's server failed ({error}). It may have taken effect."
    )
    SERVER_AWAY = gettext_noop(
        "The tool's server could not be reached ({error}), so nothing was run."
    )
    SERVER_SAID = gettext_noop("The tool's server reported an error: {message}")
    NO_SUCH_FILE = gettext_noop("There is no file named {name}.")
    NO_SUCH_PAGE = gettext_noop("That file's pages go from 1 to {count}.")
    NO_SUCH_ZONE = gettext_noop("There is no time zone {name}.")

    SEARCH_FAILED = gettext_noop("The search failed ({error}).")
    SEARCH_UNREADABLE = gettext_noop("The search engine's reply could not be read.")
    SEARCH_BUSY = gettext_noop("The search engine takes no more searches for now.")
    SEARCH_KEY = gettext_noop("The search engine refused its key (HTTP {status}).")
    SEARCH_NO_JSON = gettext_noop(
        "SearXNG refused the search. An admin must add json to its search.formats."
    )
    NOTHING_FOUND = gettext_noop("The search found nothing.")
    PAGE_UNKNOWN = gettext_noop(
        "Only an address that the user wrote or that a search returned can be read."
    )
    PAGE_NOT_PUBLIC = gettext_noop("That page is not at a public address.")
    PAGE_AWAY = gettext_noop("The page could not be downloaded ({error}).")
    PAGE_REFUSED = gettext_noop("The page's server answered with HTTP {status}.")
    PAGE_SLOW = gettext_noop("The page did not come in {seconds} s.")
    PAGE_LARGE = gettext_noop("The page is larger than {size} MB.")
    PAGE_UNREADABLE = gettext_noop(
        "No text could be read from the page. It may need scripts, or be a scan."
    )
    PAGE_SHORTER = gettext_noop("The page has only {count} characters.")

    NOT_ARITHMETIC = gettext_noop("Cannot calculate that: {term} is not arithmetic")
    BAD_SYNTAX = gettext_noop("Cannot calculate that: invalid syntax")
    TOO_LARGE = gettext_noop("Cannot calculate that: the result is too large")
    DIVISION_BY_ZERO = gettext_noop("Cannot calculate that: division by zero")
    OUTSIDE_DOMAIN = gettext_noop("Cannot calculate that: math domain error")
    WRONG_OPERANDS = gettext_noop(
        "Cannot calculate that: a function has the wrong number of arguments"
    )


class Omission(StrEnum):
    """A line of its own in any result."""

    CUT = gettext_noop("[{count} more characters were cut]")
    PRIVATE = gettext_noop("[This quoted a file that is not shared]")
    NOT_TEXT = gettext_noop("[{kind} left out]")
