"""A signed-in user who speaks HTTP, as a browser with no script would."""

import json
import ssl
from contextlib import contextmanager

import httpx
from bs4 import BeautifulSoup
from django.test import Client as DjangoClient

from chatapp.accounts.models import User
from tests.support.waiting import PATIENCE, until

CSRF_TOKEN = "t" * 32
NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # they are slow to load

transports = {}  # to the servers that have no socket, by their URLs


def cookies_for(username):
    django = DjangoClient()
    django.force_login(User.objects.get_or_create(username=username)[0])
    return {"sessionid": django.cookies["sessionid"].value, "csrftoken": CSRF_TOKEN}


class Page:
    def __init__(self, response):
        self.status = response.status_code
        self.path = response.url.path
        self.html = BeautifulSoup(response.text, "html.parser")

    def field(self, name):
        return self.html.select_one(f"#composer [name={name}]")["value"]

    @property
    def error(self):
        return self.html.select_one("#error").text

    @property
    def draft(self):
        return self.html.select_one("textarea[name=content]").text.removeprefix("\n")

    @property
    def answers(self):
        return [Answer(a) for a in self.html.select("article[data-role=assistant]")]

    @property
    def answer(self):
        return self.answers[-1]


class Answer:
    def __init__(self, article):
        self.id = int(article["data-id"])
        self.status = article["data-status"]
        self.reason = article.get("data-reason")
        self.cursor = int(article["data-cursor"])
        self.text = "".join(p.text for p in article.select("[data-part=text]")).strip()
        self.article = article


class Client:
    def __init__(self, url, cookies, **options):
        self.http = httpx.Client(
            base_url=url,
            cookies=cookies,
            headers={"X-CSRFToken": CSRF_TOKEN},
            follow_redirects=True,
            timeout=PATIENCE,
            transport=transports.get(url),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
            **{"verify": NO_CERTIFICATES} | options,
        )

    def open(self, path="/"):
        return Page(self.http.get(path))

    def send(self, content, page=None, **changes):
        page = page or self.open()
        fields = {name: page.field(name) for name in ("request_id", "parent")}
        data = {**fields, "content": content, **changes}
        return Page(self.http.post(page.path, data=data))

    def stop(self, page):
        return Page(self.http.post(f"/answers/{page.answer.id}/stop/"))

    def retry(self, page, **fields):
        return self._ask(page, f"/answers/{page.answer.id}/retry/", **fields)

    def go_on(self, page):
        return self._ask(page, f"/answers/{page.answer.id}/continue/")

    def edit(self, page, text):
        question = page.html.select("article[data-role=user]")[-1]["data-id"]
        return self._ask(page, f"/questions/{question}/edit/", edited=text)

    def upload(self, name, data):
        return self.http.post("/attachments/", files={"file": (name, data)})

    def _ask(self, page, path, **fields):
        data = {"request_id": page.field("request_id"), **fields}
        return Page(self.http.post(path, data=data))

    def when(self, page, condition):
        """The page, reloaded until its last answer meets the condition."""
        return until(lambda: condition((p := self.open(page.path)).answer) and p)

    def showing(self, page, text):
        return self.when(page, lambda answer: text in answer.text)

    def ended(self, page):
        return self.when(page, lambda answer: answer.status != "streaming")

    @contextmanager
    def stream(self, answer_id, cursor=0, **query):
        url, query = f"/answers/{answer_id}/stream/", {"cursor": cursor, **query}
        with self.http.stream("GET", url, params=query) as response:
            assert response.status_code == 200
            stream = Stream(response)  # held: dropping it would close the response
            yield stream


class Stream:
    """Iterating gives envelopes. `records` has the heartbeats too."""

    def __init__(self, response):
        self.headers = response.headers
        self.records = self._split(response)

    def __iter__(self):
        return self

    def __next__(self):
        record = next(r for r in self.records if r != b":")
        return json.loads(record.removeprefix(b"data: "))

    def until(self, text):
        return next(e for e in self if text in json.dumps(e, ensure_ascii=False))

    def end(self):
        return list(self)[-1]

    @staticmethod
    def _split(response):
        rest = b""
        for chunk in response.iter_bytes():
            *records, rest = (rest + chunk).split(b"\n\n")
            yield from records
