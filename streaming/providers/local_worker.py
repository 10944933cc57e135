"""Fetching and running the local model. This runs in the child that `local.py` starts.

The server imports this module, so the large libraries are not at its top.
"""

import json
import os
import threading
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from streaming.children.inside import report, reporter


@dataclass(frozen=True)
class Progress:
    state: Literal["loading", "downloading", "ready", "failed"] = "loading"
    done_mb: int = 0
    total_mb: int = 0
    error: str = ""


class Token(NamedTuple):
    text: str | None
    reasoning: str | None
    finish: str | None
    usage: tuple[int, int] | None


# Left to sample freely, a small model gets even simple facts wrong.
_SAMPLING: dict[str, Any] = {"temperature": 0.2, "top_p": 0.9, "top_k": 40}

# From their names in Chat Completions.
PARAMETERS = {
    "temperature": "temperature",
    "top_p": "top_p",
    "stop": "stop_seqs",
    "presence_penalty": "presence_penalty",
    "frequency_penalty": "frequency_penalty",
}

_runner: Any = None
_cancelled: set[int] = set()
_released = threading.Event()


def serve(name: str) -> None:
    """Load the model, and report `Progress` and lines for the console.

    It lasts until `release`. So the process is not idle, and its death is noticed.
    """
    global _runner
    try:
        _runner = _load(name)
    except BaseException as error:  # a Rust panic is no Exception
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        report(Progress("failed", error=cause))
        os._exit(1)  # which gives back what was loaded so far
    report(Progress("ready"))
    report(f"The local model {name} is ready.")
    _released.wait()


def release() -> None:
    """The process ends after its running answers, or at once if it is still loading."""
    if _runner is None:
        os._exit(0)
    _released.set()


def answer(
    number: int, messages: Any, schema: Any, max_tokens: int, parameters: dict[str, Any]
) -> None:
    """Report each `Token`, until the answer ends or its number is cancelled."""
    import mistralrs

    grammar: Any = {"grammar": json.dumps(schema), "grammar_type": "json_schema"}
    request = mistralrs.ChatCompletionRequest(
        messages,
        model="default",
        max_tokens=max_tokens,
        stream=True,
        **_SAMPLING | {PARAMETERS[name]: it for name, it in parameters.items()},
        **({} if schema is None else grammar),
    )
    try:
        # Dropping the iterator is what stops the work.
        for chunk in _runner.send_chat_completion_request(request):
            if number in _cancelled:
                break
            report(_token(chunk))
    finally:
        _cancelled.discard(number)


def cancel(number: int) -> None:
    _cancelled.add(number)


def _token(chunk: Any) -> Token:
    choice, usage = chunk.choices[0], chunk.usage
    return Token(
        text=choice.delta.content,
        reasoning=choice.delta.reasoning_content,
        finish=choice.finish_reason,
        usage=usage and (usage.prompt_tokens, usage.completion_tokens),
    )


def _load(name: str) -> Any:
    import mistralrs

    folder = Path(name).expanduser()
    model_id = str(folder) if folder.is_dir() else _download(name)
    report(Progress("loading"))
    which: Any = mistralrs.Which.Plain(
        model_id=model_id, dtype=mistralrs.ModelDType.F32
    )
    return mistralrs.Runner(which, in_situ_quant="Q8_0", token_source="none")


def _download(name: str) -> str:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    download = partial(
        snapshot_download,
        name,
        allow_patterns=["*.json", "*.jinja", "*.safetensors"],
        ignore_patterns=["*/*"],
        tqdm_class=_meter_class(name),
    )
    try:
        return str(download(local_files_only=True))
    except LocalEntryNotFoundError:
        report(Progress("downloading"))
        report(f"Downloading {name}. This happens once.")
        return str(download())


def _meter_class(name: str) -> Any:
    """A progress bar that reports, and has a line for the console each twentieth."""
    from tqdm import tqdm

    report_from_any_thread, twentieths_said = reporter(), set()

    class Meter(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.update(disable=False, leave=False)
            super().__init__(*args, **options)

        def display(self, *args: Any, **options: Any) -> None:
            if not (self.desc.startswith("Reconstructing") and self.total):
                return
            done, total = round(self.n / 1e6), round(self.total / 1e6)
            report_from_any_thread(Progress("downloading", done, total))
            twentieth = done * 20 // max(total, 1)
            if twentieth not in twentieths_said and total > done:
                twentieths_said.add(twentieth)
                report_from_any_thread(f"Downloading {name}: {done} of {total} MB")

    return Meter
