"""The application's limits: every buffer, wait and count has its bound here.

Those of a model's stream, of rendering and of the wire are in `streaming.limits`.
"""

from streaming.limits import KIB, MIB

# What a user sends.
MESSAGE_CHARS = 500_000  # about 12,000 lines of source code
INSTRUCTION_CHARS = 20_000
REQUEST_BYTES = 8 * MIB  # a form spends up to 12 bytes on a character
REFUSED_BODY_SECONDS = 10  # how long the rest of a refused body is discarded
TITLE_CHARS = 80
SETUP_LINK_SECONDS = 24 * 3600
LISTEN_BACKLOG = 2048

# Attachments.
FILE_BYTES = 30 * MIB  # a long report, or a photograph from any phone
UPLOAD_BYTES = FILE_BYTES + MIB  # the request that carries one
FILES_PER_MESSAGE = 10
FILE_NAME_CHARS = 200
FILE_CHARS = 10_000_000  # about 3,000 pages
FILE_PAGES = 3000  # of a PDF
UNPACKED_BYTES = 300 * MIB  # of an Office file, which is an archive
HTML_SOURCE_CHARS = 100_000  # a longer page is given without its markup
MAIL_DEPTH = 3  # of messages attached to messages
IMAGE_PIXELS = 80_000_000  # to decode; a JPEG is decoded at a fraction of its size
IMAGE_SIDE = 1568  # providers scale down to about this themselves
LEGIBLE_SIDE = 640  # a long image is cut into tiles, rather than made narrower
TILE_OVERLAP = 80  # so that each line of text is whole on some tile
PICTURES_PER_FILE = 20  # tiles, or scanned pages
PART_BYTES = 3000  # stands in for a page, in a file that has none
PASSAGE_BYTES = 1200  # what a search finds
PASSAGES_PER_WRITE = 100  # so that the write lock is held briefly
PASSAGES_PER_VIEW = 150
UNSENT_FILE_SECONDS = 7 * 24 * 3600  # how long a draft's files are kept
UNSENT_FILES = 100  # for each user; older ones go sooner

# Projects.
PROJECT_NAME_CHARS = 80
PROJECTS = 200  # that one user owns
PROJECT_FILES = 200
PROJECT_CHATS_IN_SIDEBAR = 10
MOVED_AT_ONCE = 100  # chats

# Searching in files.
SEARCHED_WORDS = 30  # of a question
SEARCHED_CHARS = 400  # at each end of a long one
COMMON_TERM_PASSAGES = 5000  # a term that more have says too little to be counted
RERANKED_PASSAGES = 100
HITS_PER_QUESTION = 30  # for a model with no tools
HITS_PER_SEARCH = 8

# Fitting a chat into a model's context.
LOCAL_CONTEXT_TOKENS = 4096  # a CPU reads about 50 tokens a second
CONTINUE_QUOTE_CHARS = 200

# JSON answers, and the arguments of calls.
SCHEMA_CHARS = 50_000

# Tools.
TOOL_ROUNDS = 10  # of calls, with no word from the user between them
CALLS_PER_ROUND = 20
TOOL_LIST_SECONDS = 20  # a stdio server has to start first
TOOL_LIST_PAUSE_SECONDS = 10  # at most, after a failure
TOOL_SERVER_NAME_CHARS = 30

# Pages.
CONVERSATIONS_PER_PAGE = 50
MESSAGES_PER_PAGE = 40
PAGES_IN_SIDEBAR = 10  # of chats, as it is scrolled
QUEUED_PER_CHAT = 10
SAVED_PROMPTS = 500  # of one user
SAVED_PROMPT_NAME_CHARS = 80
DIAGRAM_CHARS = 20_000
CHANGES_SECONDS = 3  # how often a visible tab asks what other tabs have done
SCRIPTLESS_REFRESH_SECONDS = 2

# Copy and exports.
EXPORTED_PER_QUERY = 50  # conversations
MESSAGES_PER_QUERY = 40
TIDIED_AT_ONCE_CHARS = 50_000  # 0.1 s at worst, which is less than a child's start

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

# Listing a provider's models, or a server's tools.
BASE_URL_CHARS = 500
MODEL_LIST_SECONDS = 5
MODEL_FACTS_SECONDS = 2  # for the list of a provider whose models are named
LIST_CACHE_SECONDS = 300
LIST_PATIENCE = 20  # after a failure, wait this many times as long as it took
MODEL_NAME_CHARS = 200

# The writer.
SLOWEST_TICK_SECONDS = 1  # the longest rest that a slow database is given
WRITE_RETRY_SECONDS = 0.25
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
RECENT_CHUNKS = 32  # that a log tail holds: three seconds of frames
RECENT_STEPS = 3  # patches that are kept for an answer's other readers
WATCH_SECONDS = 1  # a look at the database, in case a hint was lost
UNHINTED_WATCH_SECONDS = 0.2  # the same, for other processes' answers with no Redis
HINT_SECONDS = 2  # the longest wait for Redis
LAST_COMMITS_SECONDS = 7  # at shutdown, to end a full process's answers
LAST_PATCHES_SECONDS = 2  # and then for the last patches
SHUTDOWN_POLL_SECONDS = 0.05

# Choosing a model.
RECENT_MODELS = 5
RECENT_ANSWERS = 200  # in which they are sought
MODELS_TO_TRY = 3  # when a provider is connected
LOCAL_MODEL_CHECK_SECONDS = 3  # between looks at whether it is still on the menu
LESSON_SECONDS = 24 * 3600  # for which a refusal is remembered

# Jobs.
RUNNING_JOBS = 4  # in each process
JOB_POLL_SECONDS = 5  # for those that another process has left
JOB_LEASE_SECONDS = 120  # more than the longest job
JOB_ATTEMPTS = 2

# Titles that a model writes.
TITLE_OPENING_CHARS = 1000  # of the question, and of the answer
TITLE_OUTPUT_TOKENS = 1024  # a model's reasoning counts too
TITLE_SECONDS = 60

# Imports.
IMPORT_UPLOAD_BYTES = 10 * 1024 * MIB  # people bring 6 GB; the command takes any size
IMPORT_PIECE_BYTES = 4 * MIB  # of an upload, in one request
IMPORTED_JSON_BYTES = 8192 * MIB  # 100,000 long chats take about half of this
IMPORTED_CHAT_BYTES = 256 * MIB  # Open WebUI keeps pictures inside a chat
IMPORT_RATIO = 100  # of what a zip holds to its size; real chats come to about 10
IMPORTED_STEP_CHARS = 20_000  # of a tool's call or result, which is kept as reasoning
IMPORTED_PER_WRITE = 40  # messages
IMPORT_PROBLEMS = 100  # that are named; the rest are counted
IMPORT_PROGRESS_SECONDS = 0.5
IMPORT_ABANDONED_SECONDS = 3600  # of silence, after which an upload is deleted
IMPORT_LEASE_SECONDS = 12
IMPORT_ATTEMPTS = 10  # each restart takes one
RUNNING_IMPORTS = 2  # in each process

# The API.
API_KEYS = 50  # of one user, that are not revoked
API_KEY_NAME_CHARS = 80
API_KEY_CHECK_SECONDS = 1  # how soon an open stream ends once its key has gone
API_REQUEST_BYTES = 31 * MIB  # mostly images
API_TEXT_CHARS = 8_000_000  # about twice the largest context
API_MESSAGES = 10_000
API_IMAGES = 100
API_TOOLS = 1000
API_STREAMS = 500  # of one key, in each process
API_CHUNKS_AT_ONCE = 200  # of a replay, which take about 3 ms
API_STATUS_SECONDS = 3  # for which a stream waits, so that a refusal can be its status
API_QUESTION_CHARS = 5000  # that review shows, until the whole request is opened
API_SAME_REQUESTS = 20  # among whose answers a call's signed reasoning is sought
API_RETRY_SECONDS = 5  # where nobody knows how long to wait

# Sharing.
SHARE_CHECK_SECONDS = 1  # how soon an open stream ends once its link has gone
