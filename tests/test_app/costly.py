"""Jobs for a worker, which must be able to import them."""

import os
import time


def spin(*_, began=lambda _: None):
    began(os.getpid())
    while True:
        pass


def hoard():
    return [b"x" * 2**20 for _ in range(1_000)] and None


def hang(*_):
    time.sleep(600)


def chatter():
    print("a library's greeting", flush=True)
    return os.getpid()
