"""The renderer's limits. Whatever exceeds one is shown as plain text."""

MARKDOWN_CHARS = 500_000  # more than the longest output that providers allow
SLICE_CHARS = 2000  # parsed at once; some parser rules are quadratic in their input
UNFROZEN_CHARS = 10_000  # parsed again for each frame, as an endless heading would be
BLOCK_DEPTH = 32  # 16 lists or 32 quotes inside one another; no room is left to read
INLINE_DEPTH = 16  # emphasis and links inside one another
OPEN_MARKS = 32  # unclosed `[` or `*` in one segment; each costs a search to its end

TABLE_COLUMNS = 64  # a spreadsheet, not an answer, beyond this
TABLE_CELLS = 100_000  # a browser needs seconds to lay out more

# A longer line is never a table header, a link definition or the start of
# display math, so a paragraph can be frozen before such a line has ended.
LOOKAHEAD_CHARS = 1000
DEFINITION_LINES = 5  # label, address and title of a link, with room to spare
SEGMENT_CHARS = 300  # a longer paragraph is frozen piece by piece
SPAN_CHARS = 2000  # emphasis, code or a link of up to this length is never split
HOLD_CHARS = 100  # held back after a `[` or `$` that may turn out to be text
DOUBT_CHARS = 40  # held back after a `_` or `*` that rarely starts emphasis

FORMULA_CHARS = 2000  # a screenful of aligned equations
FORMULA_DEPTH = 200  # math-core overflows a 512 KiB stack at about 270, and crashes
FORMULA_BRACKETS = 8  # math-core's time doubles with each bracket left open
MATHML_DEPTH = 60  # far inside what Python and HTML parsers can nest

HIGHLIGHT_LINE_CHARS = 400  # coloured in each line; some lexers are quadratic
HIGHLIGHT_CONTEXT_LINES = 4  # strings, comments and blocks open at once
LANGUAGE_CHARS = 32  # the label of a code block
