"""A model's reply as each protocol streams it. Each method yields records."""

import json

from tests.support.provider_rules import signature


def data(**fields):
    return f"data: {json.dumps(fields)}\n\n".encode()


def event(name, **fields):
    return f"event: {name}\n".encode() + data(type=name, **fields)


class Reply:
    def __init__(self, body, *, is_signed):
        self.body = body
        self.is_signed = is_signed

    def call_id(self, index):
        return f"call{index:05}" if self.is_signed else f"id{index}"


class ChatReply(Reply):
    def say(self, text):
        yield data(choices=[{"delta": {"content": text}}])

    def think(self, text):
        yield data(choices=[{"delta": {"reasoning_content": text}}])

    def use(self, name, arguments, index):
        function = {"name": name, "arguments": arguments}
        fragment = {"index": index, "id": self.call_id(index), "function": function}
        if self.is_signed:
            signed = {"thought_signature": signature(self.body["model"])}
            fragment["extra_content"] = {"google": signed}
        yield data(choices=[{"delta": {"tool_calls": [fragment]}}])

    def finish(self, word):
        yield data(choices=[{"delta": {}, "finish_reason": word or "stop"}])
        yield data(choices=[], usage={"prompt_tokens": 7, "completion_tokens": 3})
        yield b"data: [DONE]\n\n"


class MessagesReply(Reply):
    def say(self, text):
        yield self._delta(1, type="text_delta", text=text)

    def think(self, text):
        yield self._delta(0, type="thinking_delta", thinking=text)
        if self.is_signed:
            before = map(self.body.get, ("model", "system", "tools", "messages"))
            yield self._delta(0, type="signature_delta", signature=signature(*before))

    def use(self, name, arguments, index):
        if name:
            block = {"type": "tool_use", "id": self.call_id(index), "name": name}
            yield event("content_block_start", index=2 + index, content_block=block)
        yield self._delta(2 + index, type="input_json_delta", partial_json=arguments)

    def finish(self, word):
        usage = {"input_tokens": 7, "output_tokens": 3}
        yield event(
            "message_delta", delta={"stop_reason": word or "end_turn"}, usage=usage
        )
        yield event("message_stop")

    def _delta(self, index, **delta):
        return event("content_block_delta", index=index, delta=delta)


class ResponsesReply(Reply):
    def __init__(self, body, *, is_signed):
        super().__init__(body, is_signed=is_signed)
        self._items = {}

    def say(self, text):
        content = [{"type": "output_text", "text": ""}]
        yield from self._open(1, type="message", role="assistant", content=content)
        self._items[1]["content"][0]["text"] += text
        yield event("response.output_text.delta", output_index=1, delta=text)

    def think(self, text):
        sealed = signature(self.body["model"])
        yield from self._open(0, type="reasoning", summary=[], encrypted_content=sealed)
        self._items[0]["summary"].append({"type": "summary_text", "text": text})
        yield event("response.reasoning_summary_text.delta", output_index=0, delta=text)

    def use(self, name, arguments, index):
        at, call = 2 + index, {"call_id": self.call_id(index), "name": name}
        yield from self._open(at, type="function_call", arguments="", **call)
        self._items[at]["arguments"] += arguments
        kind = "response.function_call_arguments.delta"
        yield event(kind, output_index=at, delta=arguments)

    def finish(self, word):
        if 1 in self._items:
            self._items[1]["phase"] = (
                "commentary" if 2 in self._items else "final_answer"
            )
        for at, item in self._items.items():
            yield event("response.output_item.done", output_index=at, item=item)
        status = "incomplete" if word else "completed"
        response = {
            "status": status,
            "incomplete_details": word and {"reason": word},
            "output": list(self._items.values()),
            "usage": {"input_tokens": 7, "output_tokens": 3},
        }
        yield event(f"response.{status}", response=response)

    def _open(self, at, **item):
        if at not in self._items:
            self._items[at] = {"id": f"item_{at}", **item}
            yield event(
                "response.output_item.added", output_index=at, item=self._items[at]
            )


REPLIES = {"chat": ChatReply, "messages": MessagesReply, "responses": ResponsesReply}
