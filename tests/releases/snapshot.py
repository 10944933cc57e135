"""All that Alice can see of her messages, as plain data."""

from hashlib import sha256
from pathlib import Path

from chatapp.chat.models import Message
from tests.support.waiting import until

RELEASES = Path(__file__).parent
PASSWORD = "only-for-the-dump"
PROVIDER_KEY = "sk-only-for-the-dump"


def snapshot(client):
    """Once the answer that ran during the dump has been found lost."""
    until(lambda: not Message.objects.filter(status="streaming").exists())
    own = Message.objects.filter(conversation__owner__username="alice")
    return [_shown(client, message) for message in own.order_by("id")]


def _shown(client, message):
    page = client.open(message.get_absolute_url()).html
    article = page.select_one(f"#message-{message.id}")
    for newer in article.select("[formaction$='allow-for-chat/']"):
        newer.decompose()
    earlier = article.find_previous_sibling("article")
    return {
        "id": message.id,
        "chat": page.title.text,
        "follows": earlier and int(earlier["data-id"]),
        "status": article.get("data-status"),
        "reason": article.get("data-reason"),
        "source": client.http.get(f"/messages/{message.id}/source/").text,
        "parts": [
            [part["data-part"], " ".join(part.text.split())]
            for part in article.select("[data-part]")
        ],
        "files": [
            sha256(
                client.http.get(link["href"].removesuffix("text/")).content
            ).hexdigest()
            for link in article.select(".files a")
        ],
        "rated": [b["data-rate"] for b in article.select("[aria-pressed=true]")],
    }
