"""What comes in from each product's chats."""

import base64
import json
from datetime import UTC, datetime

import pytest

from chatapp.attachments.models import Attachment
from chatapp.chat.models import Conversation, Message
from chatapp.projects.models import Project
from streaming.deltas import Picture, Reasoning, Source, Text, sources_of
from tests.support.exports import (
    CLAUDE_ROOT,
    START,
    chatgpt,
    claude,
    counts,
    node,
    open_webui,
    run_command,
    showing,
    texts,
    zipped,
)
from tests.support.files import pdf, picture

HIDDEN = {"is_visually_hidden_from_conversation": True}


def imported(chat, **files):
    lines = run_command(zipped({"conversations.json": [chat], **files}))
    assert lines[-1] == counts(1)
    return Conversation.objects.get()


def last(chat, **files):
    return showing(imported(chat, **files))[-1]


def moment(seconds):
    return datetime.fromtimestamp(START + seconds, UTC)


def pointer(address):
    return {"content_type": "image_asset_pointer", "asset_pointer": address}


def answered(words, **facts):
    return chatgpt("Q", nodes={"a": node("n0", "assistant", words, facts=facts)})


def test_chatgpt_keeps_branches_and_the_one_that_was_showing():
    nodes = {
        "edited-answer": node("edited", "assistant", "Wind.", at=21),
        "edited": node("root", "user", "Why waves?", at=20),
        "again": node("n0", "assistant", "Gravity.", at=9, facts={"model_slug": "o3"}),
    }
    export = chatgpt("Why tides?", "The moon.", nodes=nodes, update_time=START + 30.5)
    chat = imported(export | {"is_starred": True})

    assert [(m.text, m.model_name, m.created_at) for m in showing(chat)] == [
        ("Why tides?", "", moment(0)),
        ("Gravity.", "o3", moment(9)),
    ]
    assert [
        (m.text, m.parent and m.parent.text) for m in chat.messages.order_by("id")
    ] == [
        ("Why tides?", None),
        ("The moon.", "Why tides?"),
        ("Gravity.", "Why tides?"),
        ("Why waves?", None),
        ("Wind.", "Why waves?"),
    ]
    assert chat.messages.order_by("id")[1].model_name == "gpt-4o"
    assert (chat.title, chat.pinned) == ("Tides", True)
    assert (chat.created_at, chat.active_at) == (moment(0), moment(30.5))


def test_chatgpt_hides_what_it_hid_and_fills_in_what_is_missing():
    profile = {"content_type": "user_editable_context", "text": "SECRET"}
    nodes = {
        "system": node("root", "system", "SECRET"),
        "profile": node("system", "user", content=profile),
        "hidden": node("profile", "user", "SECRET", facts=HIDDEN),
        "about": node("hidden", "user", "SECRET", facts={"is_user_system_message": 1}),
        "q": node("about", "user", "Why  tides?", at=5, metadata=None),
        "a": node("q", "assistant", "The moon.", at=None),
    }
    chat = imported(chatgpt(nodes=nodes, title=None, current_node="gone"))
    assert texts(chat) == ["Why  tides?", "The moon."]
    assert "SECRET" not in str(list(Message.objects.values()))
    assert (chat.title, showing(chat)[1].created_at) == ("Why tides?", moment(5))


def test_chatgpts_steps_become_one_answer_with_its_reasoning():
    thoughts = {"content_type": "thoughts", "thoughts": [{"content": "Multiply."}]}
    recap = {"content_type": "reasoning_recap", "content": "Thought for 2s"}
    code, result = ({"content_type": "code", "text": it} for it in ("6*7", "42"))
    canvas = json.dumps({"type": "code/python", "content": "print(42)"})
    nodes = {
        "t": node("n0", "assistant", content=thoughts, status="in_progress"),
        "r": node("t", "assistant", content=recap, facts={"finished_duration_sec": 2}),
        "c": node("r", "assistant", content=code, recipient="python"),
        "o": node("c", "tool", content=result),
        "d": node("o", "assistant", canvas, recipient="canmore.create_textdoc"),
        "a": node("d", "assistant", "It is 42."),
    }
    _, answer = showing(imported(chatgpt("Q", nodes=nodes)))
    assert (answer.status, answer.content[0].ms) == ("complete", 2000)
    assert [(part.kind, part.text.split()) for part in answer.content] == [
        ("reasoning", ["Multiply.", "```text", "6*7", "```", "```text", "42", "```"]),
        ("text", ["```python", "print(42)", "```", "It", "is", "42."]),
    ]


def test_chatgpts_continuation_stays_one_and_a_voice_chat_has_its_words():
    voice = [{"content_type": "audio_transcription", "text": "Count"}, {"x": 1}]
    cut = {"finish_details": {"type": "max_tokens"}}
    nodes = {
        "q": node("root", "user", *voice),
        "a": node("q", "assistant", "One, tw", facts=cut),
        "b": node("a", "assistant", "o."),
    }
    chat = imported(chatgpt(nodes=nodes))
    assert texts(chat) == ["Count", "One, tw", "o."]
    assert showing(chat)[-1].is_continuation


def test_chatgpts_citations_become_sources_and_leave_no_marks():
    web, file = "\ue200cite\ue202turn0search0\ue201", "\ue200filecite\ue202turn0\ue201"
    city = '\ue200entity\ue202["city","Dover",0]\ue201'
    page, other = ({"url": f"https://{n}.example/", "title": n} for n in "ab")
    references = [
        {"matched_text": web, "items": [page]},
        {"matched_text": file, "type": "file", "name": "log.pdf"},
        {"matched_text": " ", "type": "sources_footnote", "sources": [page, other]},
    ]
    words = f"\ue203High\ue204 at {city}. {web} Low. {file}"
    words += (
        '\n\n:::writing{id="1"}\nDear Pat:contentReference[oaicite:0]{index=0}\n:::'
    )
    assert last(answered(words, content_references=references)).content == [
        Text("High at Dover. Low.\n\nDear Pat"),
        Source(1, "https://a.example/", "a", 14),
        Source(2, "log.pdf", "", 19),
        Source(3, "https://b.example/", "b"),
    ]


def test_chatgpts_older_citations_become_sources_too():
    page = {"url": "https://a.example/", "title": "A"}
    old = [{"start_ix": 4, "end_ix": 14, "metadata": page}]
    assert last(answered("High【3†source】.", citations=old)).content == [
        Text("High."),
        Source(1, "https://a.example/", "A", 4),
    ]


def test_chatgpts_files_and_pictures_come_in_and_a_missing_one_keeps_its_place():
    names = {"file_a1": "log.pdf", "file-b2": "gone.docx"}
    attached = {"attachments": [{"id": k, "name": v} for k, v in names.items()]}
    chart = {
        "aggregate_result": {"messages": [{"image_url": "file-service://file-e5"}]}
    }
    nodes = {
        "q": node("root", "user", pointer("sediment://file_c3"), "See", facts=attached),
        "t": node("q", "tool", pointer("file-service://file-d4")),
        "c": node("t", "tool", facts=chart),
    }
    members = {
        "conversations.json": [chatgpt(nodes=nodes)],
        "conversation_asset_file_names.json": {"file_c3.dat": "pier.png"},
        "file_a1.dat": pdf("Page one"),
        "file_c3.dat": picture(),
        "dalle-generations/file-d4-boat.webp": picture("WEBP"),
        "file-e5.dat": picture(),
    }
    assert run_command(zipped(members)) == [
        "Files that it did not hold, or that could not be read: 1.",
        counts(1),
    ]
    question, answer = showing(Conversation.objects.get())
    log, gone, pier = question.attachments.all()
    assert (log.name, log.read_text().strip()) == ("log.pdf", "[page 1]\nPage one")
    assert gone.name == "gone.docx (missing).txt"
    assert "“gone.docx” was attached here" in gone.read_text()
    assert (pier.name, pier.is_image) == ("pier.png", True)
    drawn = list(answer.attachments.all())
    assert [file.name for file in drawn] == ["boat.webp", "picture"]
    assert answer.content == [Picture(str(file.id)) for file in drawn]


@pytest.mark.parametrize(
    ("chat", "ending"),
    [
        (answered("Hi", finish_details={"type": "interrupted"}), "stopped user_cancel"),
        (
            chatgpt(
                "Q", nodes={"a": node("n0", "assistant", "", status="in_progress")}
            ),
            "interrupted upstream_closed",
        ),
        (
            claude("Q", {"text": "Hi", "stop_reason": "max_tokens"}),
            "interrupted length",
        ),
        (
            open_webui("Q", {"done": True, "output": [{"status": "incomplete"}]}),
            "stopped user_cancel",
        ),
        (
            open_webui("Q", {"content": "H", "done": False}),
            "interrupted upstream_closed",
        ),
        (open_webui("Q", {"error": {"content": "x"}}), "interrupted upstream_error"),
    ],
)
def test_an_answer_that_was_cut_short_is_incomplete(chat, ending):
    answer = last(chat)
    assert f"{answer.status} {answer.reason}" == ending


def test_claude_keeps_its_branches_and_shows_the_newest():
    chat = imported(
        claude(
            {"text": "When?", "parent_message_uuid": CLAUDE_ROOT},
            {"text": "At six.", "parent_message_uuid": "m0"},
            {"text": "Where?", "parent_message_uuid": CLAUDE_ROOT},
            {"text": "Dover.", "parent_message_uuid": "m2"},
            name="",
        )
    )
    assert (texts(chat), chat.messages.count()) == (["Where?", "Dover."], 4)
    assert (chat.title, showing(chat)[1].model_name) == ("When?", "Claude")
    assert chat.active_at == datetime(2024, 3, 2, tzinfo=UTC)


def test_claudes_blocks_give_words_reasoning_sources_and_files():
    url = "https://a.example/"
    question = {
        "text": "When? SECRET",
        "content": [
            {"type": "text", "text": "When?"},
            {"type": "injected_prompt_block", "text": "SECRET"},
        ],
        "attachments": [{"file_name": "log.pdf", "extracted_content": "Page one"}],
        "files": [{"file_name": "log.pdf"}, {"file_name": "pier.png"}],
    }
    artifact = {"type": "application/vnd.ant.code", "language": "sh", "content": "ls"}
    cited = [{"end_index": 7, "details": {"url": url}}]
    times = {
        "start_timestamp": "2024-03-01T10:00Z",
        "stop_timestamp": "2024-03-01T10:01Z",
    }
    blocks = [
        {"type": "thinking", **times, "summaries": [{"summary": "Look."}]},
        {"type": "tool_use", "name": "web_search", "input": {"n": 0.5}},
        {"type": "tool_result", "content": [{"title": "Times", "url": url}]},
        {"type": "text", "text": "At six. Daily.", "citations": cited},
        {"type": "a_new_kind"},
        {"type": "tool_use", "name": "artifacts", "input": artifact},
    ]
    answer = {"text": "This block is not supported", "content": blocks}
    asked, said = showing(imported(claude(question, answer)))

    assert asked.content == [Text("When?")]
    log, pier = asked.attachments.all()
    assert (log.name, log.read_text().strip()) == ("log.pdf.txt", "Page one")
    assert "“pier.png” was attached here" in pier.read_text()
    assert said.text.strip() == "At six. Daily.\n\n```sh\nls\n```"
    assert sources_of(said.content) == [Source(1, url, "Times", 7)]
    assert said.content[0].ms == 60_000
    for words in "Look.", 'web_search {"n": 0.5}', "Times":
        assert words in said.content[0].text


def test_claudes_plain_text_stands_in_for_blocks_of_a_new_type():
    hidden = {"text": "Profile", "content": [{"type": "injected_prompt_block"}]}
    novel = {"text": "In words", "content": [{"type": "of_next_year"}]}
    run_command([claude("Q", novel, hidden)])
    assert texts(Conversation.objects.get()) == ["Q", "In words"]


@pytest.mark.parametrize("name", ["projects.json", "projects/p1.json"])
def test_claudes_projects_come_with_their_instructions_and_files(name):
    docs = [{"filename": "rules.md", "content": "No dogs."}]
    project = {
        "uuid": "p1",
        "name": "Port",
        "prompt_template": "Be brief.",
        "docs": docs,
    }
    others = {name: project if "/" in name else [project], "users.json": [{"uuid": 1}]}
    port = imported(claude("Q", "A", project_uuid="p1"), **others).project
    assert (port.name, port.instructions) == ("Port", "Be brief.")
    assert port.files.get().read_text().strip() == "No dogs."


def test_open_webui_keeps_its_branch_pin_folder_and_instructions():
    other = {"role": "assistant", "parentId": "m0", "content": "Lift.", "model": "phi4"}
    rated = {"content": "Gates.", "annotation": {"rating": 1}}
    export = open_webui("How?", rated, other, shown="m1", pinned=True, folder_id="f1")
    export["chat"]["params"] = {"system": "Be brief."}
    assert run_command([export, export | {"id": "second"}])[-1] == counts(2)

    chat = Conversation.objects.first()
    assert [(m.text, m.model_name, m.rating) for m in chat.messages.order_by("id")] == [
        ("How?", "", ""),
        ("Gates.", "llama3:8b", "good"),
        ("Lift.", "phi4", ""),
    ]
    assert texts(chat) == ["How?", "Gates."]
    assert (chat.pinned, chat.instructions) == (True, "Be brief.")
    project = Project.objects.get()
    assert (project.name, project.chats.count()) == ("Folder of “Locks”", 2)


@pytest.mark.parametrize(
    "answer",
    [
        {"content": "<think>a < b</think>\nGates."},
        {
            "content": '<details type="reasoning" duration="3">\n'
            "<summary>Thought</summary>\n> a &lt; b\n</details>\nGates."
        },
        {
            "output": [
                {"type": "reasoning", "duration": 3, "content": [{"text": "a < b"}]},
                {"type": "message", "content": [{"text": "Gates."}]},
            ]
        },
    ],
)
def test_open_webuis_reasoning_is_kept_apart_in_each_of_its_forms(answer):
    content = last(open_webui("Q", answer)).content
    assert content == [Reasoning("a < b"), Text("Gates.")]
    assert content[0].ms == (0 if "<think>" in str(answer) else 3000)


def test_open_webuis_files_and_sources_come_in():
    data = base64.b64encode(picture()).decode()
    files = [
        {"type": "image", "url": f"data:image/png;base64,{data}"},
        {"name": "log.txt", "file": {"data": {"content": "Page one"}}},
    ]
    sources = [{"metadata": [{"source": "https://a.example/", "title": "A"}] * 2}]
    export = open_webui({"files": files}, {"content": "So [1].", "sources": sources})
    assert sources_of(last(export).content) == [Source(1, "https://a.example/", "A")]
    drawn, log = Attachment.objects.all()
    assert (drawn.is_image, log.read_text().strip()) == (True, "Page one")


def test_open_webuis_oldest_exports_have_only_a_list_and_no_ids():
    roles = {"system": "SECRET", "user": "How?", "assistant": "Gates."}
    messages = [{"role": role, "content": text} for role, text in roles.items()]
    old = {
        "title": "Old",
        "models": ["m"],
        "messages": messages,
        "timestamp": START * 1000,
    }
    chat = imported(old)
    assert (texts(chat), chat.created_at) == (["How?", "Gates."], moment(0))
    assert run_command([old]) == [counts(there=1)]


def our_own(*parts, chat=(), **fields):
    answer = {"id": 2, "parent": 1, "role": "assistant", "status": "complete"}
    messages = [{"id": 1, "role": "user"}, answer | {"parts": parts} | fields]
    head = {"id": "a", "title": "Ours", "createdAt": None, "messages": messages}
    return head | dict(chat)


def given(**fields):
    portion = {"id": "a", "name": "a", "unit": "page", "pages": [], "missing": []}
    return {"kind": "given", "files": [portion | fields]}


@pytest.mark.parametrize(
    "edited",
    [
        our_own({"kind": ["text"]}),
        our_own({"kind": "text", "text": None}),
        our_own({"kind": "data", "text": "{"}),
        our_own(given(caveats=None)),
        our_own(given(pages=[[1, 10**9]])),
        our_own(given(), chat={"schema": "{"}),
    ],
)
def test_our_own_chat_fails_if_an_edit_would_break_its_page(edited):
    assert run_command([edited, our_own(given())])[-1] == counts(1, failed=1)


def test_what_was_under_way_in_our_own_chat_never_runs():
    call = {"kind": "tool-call", "text": "{}", "index": 0}
    waiting = our_own(call, calls=[{"state": "approved"}], chat={"queued": ["Next"]})
    chat = imported(waiting | {"project": "one that a colleague has shared"})
    assert showing(chat)[-1].calls.get().state == "skipped"
    assert (chat.queued.get().waits_for_user, chat.project) == (True, None)

    chat.delete()
    answer = last(our_own({"kind": "text", "text": "Hal"}, status="streaming"))
    assert (answer.status, answer.reason) == ("interrupted", "server_lost")
