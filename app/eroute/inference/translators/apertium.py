"""Apertium's rule-based translation, through one long-lived pipeline of its programs."""

import os
import re
import selectors
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from eroute.inference.translators.base import UNTRANSLATABLE, Translation, TranslatorOutage
from eroute.inference.translators.catalogue import ApertiumMode
from eroute.inference.translators.segments import finished, translate_beginnings

TIMEOUT_SECONDS = 20.0

# The `apertium` command holds its output until its input closes, so its stream format is spoken here.
_RESERVED = re.compile(r"[\\\[\]^$/@<>{}]")
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f\ufffe\uffff]+")
_ENDING = ".[][\n]\0"
_MARKUP = re.compile(r"\\(.)|\.?\[\]|[\[\]]", re.DOTALL)


def _to_stream(text: str) -> bytes:
    escaped = _RESERVED.sub(r"\\\g<0>", _BLANKS.sub(" ", text))
    # A bare tilde is an order to the last stage; in brackets it is carried along.
    return (escaped.replace("~", "[~]") + _ENDING).encode()


def _from_stream(reply: bytes) -> str:
    return " ".join(_MARKUP.sub(r"\1", reply.decode(errors="replace")).split())


def _pipeline_script(mode: ApertiumMode) -> str:
    program = shutil.which("apertium-wblank-mode")
    if program is None:
        raise TranslatorOutage(
            "Apertium is not installed.", hint=f"On Debian: apt install apertium {mode.package}"
        )
    data = os.environ.get("APERTIUM_DATADIR") or Path(program).resolve().parents[1] / "share" / "apertium"
    file = Path(data) / "modes" / f"{mode.mode}.mode"
    if not file.exists():
        raise TranslatorOutage(
            f"Apertium has no mode {mode.mode}.", hint=f"On Debian: apt install {mode.package}"
        )
    return subprocess.run([program, "-z", file], capture_output=True, text=True, check=False).stdout


class _Pipeline:
    def __init__(self, script: str) -> None:
        self._process = subprocess.Popen(
            ["bash", "-c", script, "apertium", "-n", ""],  # -n: no marks on unknown words
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # It quotes the text.
            bufsize=0,
            env=os.environ | {"LC_ALL": "C.UTF-8"},
            start_new_session=True,
        )

    def exchange(self, text: str) -> str:
        """Raises OSError if the pipeline is dead or silent, after which it is of no more use."""
        stdin, stdout = self._process.stdin, self._process.stdout
        assert stdin is not None and stdout is not None
        stdin.write(_to_stream(text))  # A beginning fits the pipe's buffer, so this does not block.
        deadline = time.monotonic() + TIMEOUT_SECONDS
        reply = b""
        with selectors.DefaultSelector() as selector:
            selector.register(stdout, selectors.EVENT_READ)
            while b"\0" not in reply:
                if not selector.select(deadline - time.monotonic()):
                    raise TimeoutError
                if not (chunk := stdout.read(65536)):
                    raise BrokenPipeError
                reply += chunk
        # Stages flush what they hold as they exit, which is a NUL but not the ending that was sent.
        if not reply.endswith(b"]\0") or reply.count(b"\0") > 1:
            raise BrokenPipeError
        return _from_stream(reply[:-1])

    def stop(self) -> None:
        with self._process, suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)


class ApertiumTranslator:
    revision: str | None = None

    def __init__(self, mode: ApertiumMode) -> None:
        self._mode = mode
        self._script = _pipeline_script(mode)
        self._pipeline: _Pipeline | None = None
        self._lock = threading.RLock()
        self._require_working()

    def translate(self, texts: Sequence[str], language: str) -> list[Translation]:
        with self._lock:
            return translate_beginnings(texts, lambda sources: [self._one(text) for text in sources])

    def _one(self, text: str) -> Translation:
        """The text is at fault only if it also breaks a fresh pipeline that was seen to work."""
        if (english := self._attempt(text)) is None:
            self._require_working()
            english = self._attempt(text)
        return UNTRANSLATABLE if english is None else finished(english)

    def _require_working(self) -> None:
        if not self._attempt("1"):
            self.close()
            raise TranslatorOutage(
                f"Apertium's {self._mode.mode} pipeline does not answer.",
                hint=f"Try `echo 1 | apertium {self._mode.mode}`, or reinstall {self._mode.package}.",
            )

    def _attempt(self, text: str) -> str | None:
        try:
            self._pipeline = self._pipeline or _Pipeline(self._script)
            return self._pipeline.exchange(text)
        except OSError:
            self.close()
            return None

    def close(self) -> None:
        with self._lock:
            if self._pipeline:
                self._pipeline.stop()
            self._pipeline = None
