"""Turns a fresh fork into the program that `forks.Forked` asks for."""

import gc
import os
import runpy
import sys

gc.freeze()  # a collection would copy every page that the fork shares
sys.argv, folder, environment, log = globals()["job"]
os.chdir(folder)
os.environ.clear()
os.environ.update(environment)
output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
for stream in sys.stdout, sys.stderr:
    os.dup2(output, stream.fileno())
runpy.run_path(sys.argv[0], run_name="__main__")
