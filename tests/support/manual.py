"""Follow a page of the manual as its reader would, and compare what each command prints.

In a `console` block, a line that starts with `$ ` is a command, and the lines below it are its
output, in which `...` stands for any text. A command must exit 0, unless `echo $?` follows it. A
block after the words "as `NAME`:" is saved as that file.
"""

import re
import shlex
import socket
from dataclasses import dataclass

from tests.support.hunter import BIN, PROJECT, wait_until

# As the pages give them.
PORT, FOLDER = "8470", "/home/you/tutorial"

_BLOCK = re.compile(r"(?ms)(?:as `([^`\n]+)`:\n\n)?^```(\w*)\n(.*?)^```")
# A command goes on over the ends of lines inside double quotes.
_COMMAND = re.compile(r'(?ms)^\$ ((?:[^"\n]|"[^"]*")+)\n(.*?)(?=^\$ |\Z)')
_VARYING = (
    (r"─+", "─"),
    (r"\d{4}-\d\d-\d\d \d\d:\d\d(:\d\d)?", "TIME"),
    (r"127\.0\.0\.1:\d+", "SAMPLE"),
    (r"/home/you/\w+", "FOLDER"),
    (r"\(service \d+\)", "(service ID)"),
    (r"[ \t]+", " "),
)


@dataclass
class Step:
    command: str
    output: str


@dataclass
class File:
    name: str
    text: str


def steps_of(text):
    for name, language, block in _BLOCK.findall(text):
        if name:
            yield File(name, block)
        elif language == "console":
            yield from (Step(*each) for each in _COMMAND.findall(block))


def matches(shown, printed):
    """Apart from what differs between runs: column widths, times, ports, folders and ids."""
    parts = re.split(r"(?m)^\.\.\.\n|(\.\.\.)", _steady(shown))
    pattern = "".join(
        {None: r"(?:.*\n)*?", "...": ".*"}.get(part) or re.escape(part) for part in parts
    )
    return re.fullmatch(pattern, _steady(printed)) is not None


def _steady(text):
    if text.startswith("Id "):
        text = re.sub(r"(?m)^\d+ ", "ID ", text)
    for pattern, replacement in _VARYING:
        text = re.sub(pattern, replacement, text)
    return "".join(f"{line.strip()}\n" for line in text.splitlines() if line.strip())


class Reader:
    """Someone with two terminals in an empty folder, one of them for the sample."""

    def __init__(self, hunter):
        self._hunter, self._sample, self._status = hunter, None, 0
        del hunter.env["WSDLHUNTER_DB"], hunter.env["WSDLHUNTER_FILES"]
        # Unbuffered, standard output and standard error come in the order that a terminal shows.
        hunter.env |= {"WSDLHUNTER_POLITE_DELAY": "0", "PYTHONUNBUFFERED": "1"}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = str(free.getsockname()[1])

    def follow(self, page):
        steps = list(steps_of((PROJECT / page).read_text("utf-8")))
        assert steps
        for step in steps:
            printed = self.take(step)
            if isinstance(step, Step):
                assert matches(step.output, printed), f"$ {step.command}\n{printed}"
        assert self._status == 0

    def take(self, step):
        if isinstance(step, File):
            text = step.text.replace(PORT, self._port)
            return (self._hunter.folder / step.name).write_text(text, "utf-8")
        status, self._status = self._status, 0
        if step.command == "echo $?":
            return f"{status}\n"
        assert status == 0, f"the command before `{step.command}` exited {status}"
        printed = self._run(shlex.split(step.command.replace(PORT, self._port)))
        printed = printed.replace(str(self._hunter.folder), FOLDER)
        return printed.replace(f":{self._port}", f":{PORT}")

    def _run(self, words):
        match words:
            case ["export", *pairs]:
                self._hunter.env |= dict(pair.split("=", 1) for pair in pairs)
                return ""
            case ["cat", name]:
                return (self._hunter.folder / name).read_text("utf-8")
            case ["make", "run"]:
                return self._run(["wsdlhunter", "crawl"])
            case ["wsdlhunter", "sample", *options]:
                return self._serve(options)
        job = self._hunter.spawn(BIN / words[0], *words[1:])
        self._status = job.process.wait(150)
        return job.log

    def _serve(self, options):
        if self._sample:
            self._sample.kill()
        job = self._hunter.spawn(BIN / "wsdlhunter", "sample", "--port", self._port, *options)
        wait_until(lambda: "Ctrl-C" in job.log or job.process.poll() is not None)
        self._sample = job
        return job.log
