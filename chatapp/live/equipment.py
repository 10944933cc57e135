"""The tools that one answer has, by its chat's switches."""

from dataclasses import replace
from typing import Any, NamedTuple

from chatapp.catalog import searching
from chatapp.catalog.offers import Offer
from chatapp.catalog.toolbox import Toolbox
from chatapp.chat import file_tools
from chatapp.chat.models import Conversation, Message
from chatapp.chat.prompts import Equipment
from chatapp.live.database import Database
from chatapp.live.web_tools import WebTools
from streaming import limits
from streaming.tools.base import Result, Tool
from streaming.web.engines import Engine


class _Choices(NamedTuple):
    chat: Conversation
    names: list[str]  # its switches, but for Search
    toolbox: Toolbox | None
    engine: Engine | None


async def equipment_for(database: Database, answer_id: int, offer: Offer) -> Equipment:
    """Also for a model that takes no tools: another may have left calls to run."""
    chat, names, toolbox, engine = await database.run_with_retry(_choices, answer_id)
    picked = await toolbox.picked_async(names) if toolbox else {}
    web = engine and WebTools(engine, database, answer_id, chat.owner_id)
    return Equipment(
        [
            replace(tool, is_safe=True) if tool.name in chat.allowed_tools else tool
            for tool in picked.values()
        ],
        [_file_tool(n, database, answer_id, offer) for n in file_tools.DESCRIPTIONS],
        web.tools() if web else [],
        lacks_some=bool(toolbox and toolbox.lacks_any(names)),
    )


def _choices(answer_id: int) -> _Choices:
    answers = Message.objects.select_related("conversation")
    fields = (
        "conversation__owner",
        "conversation__tools",
        "conversation__allowed_tools",
    )
    chat = answers.only(*fields).get(id=answer_id).conversation
    names = [name for name in chat.tools if name not in searching.SWITCHES]
    toolbox = Toolbox(chat.owner_id) if names else None
    engine = searching.engine() if names != chat.tools else None
    return _Choices(chat, names, toolbox, engine)


def _file_tool(name: str, database: Database, answer_id: int, offer: Offer) -> Tool:
    fifth = offer.context_tokens // 5 * limits.BYTES_PER_TOKEN
    most_bytes = min(fifth, limits.TOOL_RESULT_CHARS * 9 // 10)

    async def work(arguments: dict[str, Any]) -> Result:
        return await database.run_with_retry(
            file_tools.run, answer_id, name, arguments, most_bytes
        )

    return Tool(name, *file_tools.DESCRIPTIONS[name], is_safe=True, work=work)
