"""What a later release has stored opens here, as it must during a rolling upgrade."""

from chatapp.chat.ending import end_answer
from chatapp.chat.models import Chunk, Message
from tests.support.history import chat

HOLOGRAM = {"kind": "hologram", "frames": [1, 2]}
PLACEHOLDER = "A newer version of Holdfast stored something here."


def test_an_unknown_part_and_reason_show_placeholders(alice, admin, model):
    conversation = chat("Hi", "Hello")
    parts = [{"kind": "text", "text": "Before", "font": "serif"}, HOLOGRAM]
    conversation.messages.filter(role="assistant").update(
        parts=parts, status="interrupted", reason="solar_flare"
    )
    page = alice.open(conversation.get_absolute_url())
    assert (page.answer.text, page.answer.reason) == ("Before", "solar_flare")
    assert PLACEHOLDER in page.answer.article.text
    assert "This answer is incomplete." in page.answer.article.text

    exported = alice.http.get("/export/").json()["conversations"][0]["messages"][1]
    assert exported["parts"][1] == HOLOGRAM
    assert "Before" in alice.http.get(f"{page.path}export/").text
    assert admin.open(f"/admin/review/answers/{page.answer.id}/").status == 200
    alice.send("Go on", page)
    assert model.next_call().turns[1] == ("assistant", "Before")


def test_an_unknown_chunk_is_kept_when_this_release_ends_its_answer(alice, model):
    page = alice.send("Hi")
    model.next_call().say("Before")
    answer = alice.showing(page, "Before").answer
    Chunk.objects.create(message_id=answer.id, sequence=2, delta=HOLOGRAM)
    Message.objects.filter(id=answer.id).update(cursor=2)
    with alice.stream(answer.id, answer.cursor) as stream:
        assert next(stream)["payload"]["parts"][-1]["kind"] == "unknown"
    end_answer(answer.id, None)
    assert Message.objects.get(id=answer.id).parts[1] == HOLOGRAM
