"""The manifest of limits: every buffer, wait and count has its bound here.

The constants are fixed for a protocol version. `Tuning` holds the few that
depend on a site's models and hardware.
"""

from dataclasses import dataclass

KIB = 1024
MIB = 1024 * KIB

# Raise it when an envelope changes shape, or when a browser's limit changes.
PROTOCOL_VERSION = 1

# What a user sends.
MESSAGE_CHARS = 500_000  # about 12,000 lines of source code
INSTRUCTION_CHARS = 20_000
REQUEST_BYTES = 8 * MIB  # a form spends up to 12 bytes on a character
REFUSED_BODY_SECONDS = 10  # how long the rest of a refused body is discarded
TITLE_CHARS = 80
SETUP_LINK_SECONDS = 24 * 3600
LISTEN_BACKLOG = 2048

# The interpreter.
SWITCH_SECONDS = 0.001  # the loop's wait for the GIL, while a thread renders
YOUNG_OBJECTS = 10_000  # between collections of garbage; Python's own is 700

# Attachments.
FILE_BYTES = 30 * MIB  # a long report, or a photograph from any phone
UPLOAD_BYTES = FILE_BYTES + MIB  # the request that carries one
FILES_PER_MESSAGE = 10
FILE_NAME_CHARS = 200
FILE_CHARS = 1_000_000  # more than most models' whole context
IMAGE_PIXELS = 80_000_000  # to decode; a JPEG is decoded at a fraction of its size
IMAGE_SIDE = 1568  # providers scale down to about this themselves
PDF_BYTES_PER_CHAR = 2000  # past this it is probably a scan with a watermark
UNSENT_FILE_SECONDS = 7 * 24 * 3600  # how long a draft's files are kept
UNSENT_FILES = 100  # for each user; older ones go sooner

# Fitting a chat into a model's context.
BYTES_PER_TOKEN = 3  # English has about 4, and a Chinese character is 3
IMAGE_TOKENS = 2500
TURN_TOKENS = 4
LOCAL_CONTEXT_TOKENS = 4096  # a CPU reads about 50 tokens a second
SHORTENED_TOKENS = 200  # less of a turn than this is not worth sending
CONTINUE_QUOTE_CHARS = 200

# JSON answers, and the arguments of calls.
SCHEMA_CHARS = 50_000
PROBLEM_CHARS = 400
JSON_STEPS = 128  # the readable view is never more than 2 / this behind the raw text
JSON_DEPTH = 8  # anything deeper is shown as JSON

# Tools.
TOOL_ROUNDS = 10  # of calls, with no word from the user between them
CALLS_PER_ROUND = 20
CALL_NAME_CHARS = 500  # and a call's id
TOOL_RESULT_CHARS = 50_000
TOOLS_PER_SERVER = 200
TOOL_LIST_SECONDS = 20  # a stdio server has to start first
CALCULATOR_CHARS = 500
CALCULATOR_DIGITS = 1000

# Pages.
CONVERSATIONS_PER_PAGE = 50
MESSAGES_PER_PAGE = 40
CHANGES_SECONDS = 3  # how often a visible tab asks what other tabs have done
SCRIPTLESS_REFRESH_SECONDS = 2
EXPORTED_PER_QUERY = 50  # conversations

# Accounts and review.
PASSWORD_LINK_SECONDS = 7 * 24 * 3600  # an invitation, or a reset
NOTE_CHARS = 5000  # with a report, or a reviewer's
REVIEWED_PER_PAGE = 50
EXPORTED_ROWS = 100_000  # in one CSV file
DASHBOARD_DAYS = 366
WATCHER_CHECK_SECONDS = 2  # how soon a reviewer who may no longer watch is cut off
CONNECTION_TEST_SECONDS = 30  # for "Test connection"
RETENTION_SWEEP_SECONDS = 3600
DEPARTURE_SECONDS = 31 * 24 * 3600  # the longest budget

# Search.
QUERY_CHARS = 200
TERM_CHARS = 24  # a longer word is found by its start
INDEX_BYTES = 400 * KIB  # of distinct terms in one message; PostgreSQL takes 1 MiB
INDEXED_AT_ONCE_CHARS = 30_000  # about 20 ms; a longer message is left to a child
INDEXING_SECONDS = 10  # between looks for those
MATCHES_PER_PAGE = 100
SNIPPET_CHARS = 200

# What a model sends.
UPSTREAM_RECORD_BYTES = 4 * MIB  # some gateways send a whole answer as one event
ANSWER_CHARS = 1_000_000  # about twice the longest output that providers allow
ANSWER_PARTS = 200
ERROR_BODY_BYTES = 16 * KIB
ERROR_DETAIL_CHARS = 2000
REQUEST_ID_CHARS = 200
TRAILER_SECONDS = 5  # only usage can follow the finish, and it follows at once
OUTPUT_TOKENS = 8192  # asked for only where the protocol demands a figure
LOCAL_OUTPUT_TOKENS = 2048  # tiny models can ramble without end

# Asking again, which is safe only until the first delta.
ATTEMPTS = 3
BACKOFF_SECONDS = 0.5  # doubles with each attempt
RETRY_AFTER_SECONDS = 60  # rather than wait longer, say that the model is busy

# Listing a provider's models, or a server's tools.
MODEL_LIST_SECONDS = 5
MODEL_LIST_BYTES = 8 * MIB  # the largest gateways list about 1 MiB
LIST_CACHE_SECONDS = 300
LIST_PATIENCE = 20  # after a failure, wait this many times as long as it took
MODEL_NAME_CHARS = 200

# The writer.
TICK_SECONDS = 0.1  # most costs go by the frame, and the page spreads each one's reveal
SLOWEST_TICK_SECONDS = 1  # the longest rest that a slow database is given
READ_TURNS = 4  # of the event loop, which a read takes from start to end
WRITE_RETRY_SECONDS = 0.25
CHUNK_CHARS = 16 * KIB
ROWS_PER_STATEMENT = 1000  # well inside what either database takes as parameters
UNSAVED_CHARS = 256 * KIB  # 20 minutes of a model at 50 tokens a second
UNSAVED_SECONDS = 2  # a burst may pass that size while the database keeps up
UNSAVED_DELTAS = 256  # more are joined, to save their overhead
RENEWALS_PER_LEASE = 5
SWEEP_SECONDS = 1
PRUNES_PER_WINDOW = 10
PRUNED_PER_SWEEP = 20  # answers, so that the write lock is held briefly

# The database.
READ_THREADS = 2  # for log tails and tickets
ROUND_THREADS = 3  # for prompts, endings and sweeps
SQLITE_LOCK_SECONDS = 15  # its writers queue unfairly, so leave them room
POSTGRES_WAIT_SECONDS = 5  # for a connection, a lock, or a silent network
POSTGRES_CONNECTIONS = 16  # for each process

# Readers.
RECENT_CHUNKS = 32  # that a log tail holds: three seconds of ticks
RECENT_STEPS = 3  # patches that are kept for an answer's other readers
WATCH_SECONDS = 1  # a look at the database, in case a hint was lost
UNHINTED_WATCH_SECONDS = 0.2  # the same, for other processes' answers with no Redis
HINT_SECONDS = 2  # the longest wait for Redis
POLL_SECONDS = 1
LAST_COMMITS_SECONDS = 7  # at shutdown, to end a full process's answers
LAST_PATCHES_SECONDS = 2  # and then for the last patches
SHUTDOWN_POLL_SECONDS = 0.05
PATCH_BYTES = 512 * KIB  # a larger patch becomes a reset
PATCH_OPS = 10_000  # likewise

# The renderer.
SMALL_STEP_CHARS = 4000  # to parse, which takes up to about 30 ms
SMALL_STEP_SECONDS = 10  # with its wait behind every other answer's
STEPS_PER_BATCH = 25  # so that a tick's first patches leave while its last are made
LARGE_STEPS = 2  # at once, beside the small ones
LARGE_STEP_SECONDS = 20  # the largest answer takes about 5
BULK_CHARS = 32 * KIB  # more is worth a process of its own
BULK_RENDER_SECONDS = 60
RENDERER_MEGABYTES = 2048
IDLE_RENDERER_SECONDS = 600  # starting it again takes 0.3 s, while a model thinks
RECENT_VIEWS = 12  # of an answer, from steps and from pages
IDLE_VIEW_SECONDS = 30
VIEW_CHARS = 3_000_000  # in all answers' views; code takes about 150 bytes for each
PLAIN_ANSWERS = 1000  # remembered as ones that fail the renderer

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
    "records": 500_000,  # on one connection: seven hours of ticks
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
    running_answers: int = 100  # at 50 tokens a second, these more than fill a core
    context_tokens: int = 128_000  # a guess: no provider's list of models says
