"""The command as a process of its own, and runs that are large enough for workers."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
from conftest import packet_text, write_packets
from PIL import Image, ImageDraw, ImageFont

PATIENCE = 120
COMMAND = [sys.executable, "-m", "tollcheck"]


def write_many(folder, count):
    """One processor's packets, in no order of time, that all book the same references. Prose makes each a long one."""
    texts = {
        f"P-{number}": packet_text(
            f"P-{number}",
            booked=5000 + number % 3,
            remark="Only half of this went." * (number % 5 == 0),
            prose="Nothing to report. " * 20 + "\n" * 2 + ("." * 999 + "\n") * 40,
            period=f"2026-{number * 5 % 12 + 1:02}",
        )
        for number in range(count)
    }
    return write_packets(folder, **texts)


def scan_of(path, text):
    image = Image.new("L", (900, 300), 255)
    ImageDraw.Draw(image).multiline_text((40, 30), text, font=ImageFont.load_default(44), fill=0, spacing=24)
    image.save(path, dpi=(300, 300))


def patched(code):
    """The command, with one thing about it changed."""
    return [sys.executable, "-c", f"{code}\nfrom tollcheck.cli import main\nmain()"]


@contextmanager
def started(*arguments, command=COMMAND, **options):
    """In a process group of its own, as a shell would start it."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    with subprocess.Popen([*command, *map(str, arguments)], start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def heed_ctrl_c():
    """A shell makes its background jobs, such as a test run, ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return found


def left_behind(process):
    """The living processes of its group."""
    found = []
    for each in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if os.getpgid(each.pid) == process.pid and each.status() != psutil.STATUS_ZOMBIE:
                found.append(each)
    return found
