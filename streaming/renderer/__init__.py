"""The renderer: it takes an answer's chunks, and gives a patch or a page's HTML.

Parsing, Pygments and math-core all run in child processes. `client` is the server's
side, `views` is the child's, and `jobs` is what passes between them.
"""
