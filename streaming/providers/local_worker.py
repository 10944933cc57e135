"""The process that fetches and runs the local model. `local.py` starts it.

An order on standard input with messages starts an answer, and one without cancels
it. Progress and tokens go back on standard output, each as a line of JSON.
"""

import json
import os
import signal
import sys
import threading
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any, TextIO

ADVICE = (
    "To use another model, set CHAT_OPENAI_BASE_URL (any OpenAI-compatible server), "
    "CHAT_OPENAI_API_KEY or CHAT_ANTHROPIC_API_KEY, and start again."
)


class Worker:
    def __init__(self, replies: TextIO) -> None:
        self._replies = replies
        self._lock = threading.Lock()
        self._runner: Future[Any] = Future()
        self._wanted: set[int] = set()
        self._percent = -1

    def serve(self, name: str) -> None:
        threading.Thread(target=self._load, args=[name], daemon=True).start()
        for line in sys.stdin:
            order = json.loads(line)
            if "messages" in order:
                self._wanted.add(order["number"])
                threading.Thread(target=self._answer, kwargs=order, daemon=True).start()
            else:
                self._wanted.discard(order["number"])
        os._exit(0)  # the server is gone: do not wait for a download's threads

    def _load(self, name: str) -> None:
        try:
            import mistralrs

            folder = self._fetch(name)
            self._reply(state="loading")
            which: Any = mistralrs.Which.Plain(
                model_id=folder, dtype=mistralrs.ModelDType.F32
            )
            runner = mistralrs.Runner(which, in_situ_quant="Q8_0", token_source="none")
        except BaseException as error:  # a Rust panic is no Exception
            cause = f"{type(error).__name__}: {error}".splitlines()[0]
            _say(f"The local model {name} is not available. {cause}\n{ADVICE}")
            self._reply(state="failed", error=cause)
            os._exit(1)
        self._runner.set_result(runner)
        self._reply(state="ready")
        _say(f"The local model {name} is ready.")

    def _fetch(self, name: str) -> str:
        if (folder := Path(name).expanduser()).is_dir():
            return str(folder)

        from huggingface_hub import snapshot_download
        from huggingface_hub.errors import LocalEntryNotFoundError
        from tqdm import tqdm

        report = partial(self._report, name)

        class Meter(tqdm):  # type: ignore[type-arg]
            def __init__(self, *args: Any, **options: Any) -> None:
                options.update(disable=False, leave=False)
                super().__init__(*args, **options)

            def display(self, *args: Any, **options: Any) -> None:
                if self.desc.startswith("Reconstructing") and self.total:
                    report(round(self.n / 1e6), round(self.total / 1e6))

        download = partial(
            snapshot_download,
            name,
            allow_patterns=["*.json", "*.jinja", "*.safetensors"],
            ignore_patterns=["*/*"],
            tqdm_class=Meter,
        )
        try:
            return str(download(local_files_only=True))
        except LocalEntryNotFoundError:
            self._reply(state="downloading")
            _say(f"Downloading {name}. This happens once.")
            return str(download())

    def _report(self, name: str, done: int, total: int) -> None:
        self._reply(state="downloading", done_mb=done, total_mb=total)
        percent = done * 20 // max(total, 1) * 5
        if percent != self._percent and total > done:
            self._percent = percent
            _say(f"Downloading {name}: {done} of {total} MB")

    def _answer(self, number: int, messages: Any, schema: Any, max_tokens: int) -> None:
        import mistralrs

        grammar: Any = {"grammar": json.dumps(schema), "grammar_type": "json_schema"}
        try:
            request = mistralrs.ChatCompletionRequest(
                messages,
                model="default",
                max_tokens=max_tokens,
                stream=True,
                **({} if schema is None else grammar),
            )
            # Dropping the iterator is what stops the work.
            for chunk in self._runner.result().send_chat_completion_request(request):
                if number not in self._wanted:
                    break
                choice, usage = chunk.choices[0], chunk.usage
                self._reply(
                    number=number,
                    text=choice.delta.content,
                    reasoning=choice.delta.reasoning_content,
                    finish=choice.finish_reason,
                    usage=usage and [usage.prompt_tokens, usage.completion_tokens],
                )
        except Exception as error:
            self._reply(number=number, error=str(error))
        finally:
            self._reply(number=number, closed=True)

    def _reply(self, **reply: object) -> None:
        with self._lock:
            print(json.dumps(reply), file=self._replies, flush=True)


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def main() -> None:
    # These reach the whole process group, and the server still has answers to end.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.environ.setdefault("RUST_LOG", "error")
    # mistralrs logs to standard output, so the replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    Worker(replies).serve(sys.argv[1])


if __name__ == "__main__":
    main()
