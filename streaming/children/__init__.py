"""The one way to run what can take long, use much memory or crash: in a child process.

A thread would not do. It shares the interpreter's lock with every answer, cannot be
stopped, and takes the server with it when a library crashes.

`Pool` runs functions that keep no state. `Child` is one process, for work that does.
"""
