"""The limits of a model's stream, of rendering and of the wire.

The constants are fixed for a protocol version. `Tuning` holds the few that
depend on a site's models and hardware.
"""

from dataclasses import dataclass

KIB = 1024
MIB = 1024 * KIB

# Raise it when an envelope changes shape, or when a browser's limit changes.
PROTOCOL_VERSION = 1

# The interpreter.
SWITCH_SECONDS = 0.001  # the longest that a busy thread keeps the others waiting
YOUNG_OBJECTS = 10_000  # between collections of garbage; Python's own is 700

# Fitting a chat into a model's context.
BYTES_PER_TOKEN = 3  # English has about 4, and a Chinese character is 3
IMAGE_TOKENS = 2500
TURN_TOKENS = 4
LEAST_FILE_TOKENS = 500  # about a passage, which no refusal takes away
LEAST_RESULT_TOKENS = 60  # of a tool's result
FILE_PICTURES = 20  # of scanned pages, in one request
HITS_BESIDE_TOOLS = 5  # passages that a model gets before it has searched
SHORTENED_TOKENS = 200  # less of a turn than this is not worth sending

# JSON answers, and the arguments of calls.
PROBLEM_CHARS = 400
JSON_STEPS = 128  # the readable view is never more than 2 / this behind the raw text
JSON_DEPTH = 8  # anything deeper is shown as JSON

# Tools.
CALL_NAME_CHARS = 500  # and a call's id
TOOL_RESULT_CHARS = 50_000
TOOL_CONNECT_SECONDS = 10
TOOLS_PER_SERVER = 200
CALCULATOR_CHARS = 500
CALCULATOR_DIGITS = 1000

# The web.
PROVIDER_SEARCHES = 5  # in one request; each adds about 10,000 tokens to its prompt
PAUSES = 3  # after which a provider that is still searching is not asked to go on
SOURCES = 300  # of an answer
SOURCE_MARKS = 1000  # in its text
URL_CHARS = 2000
SOURCE_TITLE_CHARS = 200
QUERY_CHARS = 400  # these two are Brave's
QUERY_WORDS = 50
SEARCH_RESULTS = 8
SNIPPET_CHARS = 600
SEARCH_SECONDS = 20
SEARCH_REPLY_BYTES = 2 * MIB
PAGE_BYTES = 20 * MIB  # as it travels, and again unpacked
PAGE_SECONDS = 20  # for its download, with all redirects
PAGE_REDIRECTS = 5

# What a model sends.
UPSTREAM_RECORD_BYTES = 4 * MIB  # some gateways send a whole answer as one event
PICTURE_RECORD_BYTES = 32 * MIB  # a picture always comes as one
ANSWER_CHARS = 1_000_000  # about twice the longest output that providers allow
ANSWER_PARTS = 200
ANSWER_PICTURES = 20
ERROR_BODY_BYTES = 16 * KIB
ERROR_DETAIL_CHARS = 2000
REQUEST_ID_CHARS = 200
MODEL_LIST_BYTES = 8 * MIB  # the largest gateways list about 1 MiB
TRAILER_SECONDS = 5  # only usage can follow the finish, and it follows at once
OUTPUT_TOKENS = 8192  # where a figure is needed, and no listing has one
LOCAL_OUTPUT_TOKENS = 2048  # tiny models can ramble without end

# Asking again, which is safe only until the first delta.
ATTEMPTS = 3
BACKOFF_SECONDS = 0.5  # doubles with each attempt
FORMS = 12  # of one request; nine halvings take a million tokens to two thousand
RETRY_AFTER_SECONDS = 60  # rather than wait longer, say that the model is busy

# The clock, and the log of chunks.
TICK_SECONDS = 0.05
REST_TICKS = 2  # between a stream's frames, by which most costs go
CROWDED_REST_TICKS = 4  # when more streams wait than their ticks can take
STREAMS_PER_TICK = 36  # a frame waits behind the others of its tick
READ_TURNS = 4  # of the event loop, which a read takes from start to end
CHUNK_CHARS = 16 * KIB

# Readers.
POLL_SECONDS = 1
PATCH_BYTES = 512 * KIB  # a larger patch becomes a reset
PATCH_OPS = 10_000  # likewise

# The renderer.
SMALL_STEP_CHARS = 4000  # to parse, which takes up to about 30 ms
SMALL_STEP_SECONDS = 10  # with its wait behind every other answer's
STEPS_PER_BATCH = 25  # so that a tick's first patches leave while its last are made
LARGE_STEPS = 2  # at once in each lane, beside the small ones
BULK_CHARS = 32 * KIB  # more is huge, and worth a process of its own
RENDER_SECONDS = 60  # the largest answer takes about 5, or 25 if it is all formulas
RENDERER_MEGABYTES = 2048
IDLE_RENDERER_SECONDS = 600  # starting it again takes 0.3 s, while a model thinks
RECENT_VIEWS = 12  # of an answer, from steps and from pages
IDLE_VIEW_SECONDS = 30
VIEW_CHARS = 8_000_000  # in all answers' views; each takes about 50 bytes, or up to 150
PLAIN_ANSWERS = 1000  # remembered as ones that fail the renderer
PLAIN_SECONDS = 300  # after which such an answer is tried again

# Markdown. Whatever exceeds one of these is shown as plain text.
MARKDOWN_CHARS = 500_000  # more than the longest output that providers allow
SLICE_CHARS = 2000  # parsed at once; some parser rules are quadratic in their input
UNFROZEN_CHARS = 10_000  # parsed again for each frame, as an endless heading would be
BLOCK_DEPTH = 32  # 16 lists or 32 quotes inside one another; no room is left to read
INLINE_DEPTH = 16  # emphasis and links inside one another
TAG_DEPTH = 3  # `<sup>` inside `<sup>`; anything smaller cannot be read
OPEN_MARKS = 32  # unclosed `[` or `*` in one segment; each costs a search to its end

TABLE_COLUMNS = 64  # a spreadsheet, not an answer, beyond this
TABLE_CELLS = 100_000  # a browser needs seconds to lay out more

# A longer line is never a table header, a link definition or the start of
# display math, so a paragraph can be frozen before such a line has ended.
LOOKAHEAD_CHARS = 1000
DEFINITION_LINES = 5  # label, address and title of a link, with room to spare
SUMMARY_LINES = 5  # a `<summary>` that is still open by then is taken as closed
CITATIONS_IN_A_ROW = 16  # named ones, as in `[Smith][Lee]`; each looks this far ahead
INNER_FENCES = 4  # open at once inside a `markdown` fence
SEGMENT_CHARS = 300  # a longer paragraph is frozen piece by piece
SPAN_CHARS = 2000  # emphasis, code or a link of up to this length is never split
HOLD_CHARS = 100  # held back after a `[` or `$` that may turn out to be text
DOUBT_CHARS = 40  # held back after a `_` or `*` that rarely starts emphasis

DIRECTION_LETTERS = 200  # decide for a growing block, so that it cannot swing for ever
DIRECTION_CHARS = 5000  # decide for a plain text, which may be huge

FORMULA_CHARS = 2000  # a screenful of aligned equations
FORMULA_DEPTH = 200  # math-core overflows a 512 KiB stack at about 270, and crashes
BARE_FORMULA_DEPTH = 10  # of braces; the end of each open `\boxed{` is sought so far
FORMULA_BRACKETS = 8  # math-core's time doubles with each bracket left open
MATHML_DEPTH = 60  # far inside what Python and HTML parsers can nest

HIGHLIGHT_LINE_CHARS = 400  # coloured in each line; some lexers are quadratic
HIGHLIGHT_CONTEXT_LINES = 4  # strings, comments and blocks open at once
LANGUAGE_CHARS = 32  # the label of a code block

# The sanitizer's verdicts on tags and formulas.
VERDICTS = 2048  # all but links and formulas fit in a hundred
VERDICT_CHARS = 1000  # longer markup seldom comes twice

# What a browser checks before it touches the page. Lengths are UTF-16 units.
BROWSER = {
    "recordBytes": MIB,
    "recordChars": MIB,
    "carryBytes": MIB,
    "records": 500_000,  # on one connection: seven hours of frames, or more
    "totalBytes": 256 * MIB,
    "depth": 8,
    "arrayLength": PATCH_OPS,
    "stringLength": PATCH_BYTES,
    "missedHeartbeats": 2,
    "backoffMs": 250,
    "longestBackoffMs": 3000,
    "failures": 5,  # in a row, before the page says so
    "requestMs": 30_000,
    "uploadMs": 600_000,  # the largest file on a slow mobile line
}


@dataclass(frozen=True)
class Tuning:
    """Each field is also a setting: `idle_seconds` is `CHAT_IDLE_SECONDS`."""

    connect_seconds: float = 10
    first_token_seconds: float = 600  # reasoning models think in silence
    idle_seconds: float = 180
    total_seconds: float = 3600
    tool_seconds: float = 60
    lease_seconds: float = 10
    replay_seconds: float = 600
    heartbeat_seconds: float = 15  # proxies commonly cut a line after 60 s
    stalled_reader_seconds: float = 60
    session_check_seconds: float = 30
    shutdown_seconds: float = 25  # orchestrators commonly kill after 30 s
    streams_per_session: int = 4  # of a browser's six connections to a host
    running_answers: int = 100  # at 50 tokens a second, these take about a core
    context_tokens: int = 128_000  # for a model of which nothing is known
