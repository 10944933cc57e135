"""Pages and static files go out gzipped, with no build step. Streams never do."""

import gzip
from functools import cache
from pathlib import Path

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.gzip import GZipMiddleware
from servestatic.middleware import ServeStaticMiddleware
from servestatic.responders import StaticFile
from servestatic.utils import parse_accept_encoding

_TEXT_FILES = (".css", ".js", ".svg")


class CompressedPagesMiddleware(GZipMiddleware):
    """Django pads each page by a random length, against BREACH."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        # Of a streamed download it would make many gzip members, and browsers read one.
        if response.get("Content-Type", "").startswith("text/html"):
            return super().process_response(request, response)
        return response


class CompressedStaticMiddleware(ServeStaticMiddleware):  # type: ignore[misc]
    """ServeStatic compresses only in collectstatic, which Holdfast does not run."""

    async def __call__(self, request: HttpRequest) -> HttpResponseBase:
        file = self.files.get(request.path_info)
        if not isinstance(file, StaticFile) or not request.path.endswith(_TEXT_FILES):
            return await super().__call__(request)  # type: ignore[no-any-return]

        # A gzipped file has the weak form of its ETag, unknown to ServeStatic.
        if etag := request.headers.get("If-None-Match"):
            request.META["HTTP_IF_NONE_MATCH"] = etag.removeprefix("W/")
        response: HttpResponseBase
        if _wants_gzip(request) and not file.is_not_modified(request.META):
            path, headers = file.get_path_and_headers({})
            response = HttpResponse(_gzipped(path), headers=dict(headers))
            response["Content-Length"] = len(response.content)
            response["Content-Encoding"] = "gzip"
            response["ETag"] = f"W/{file.etag}"
        else:
            response = await super().__call__(request)
        response["Vary"] = "Accept-Encoding"
        return response


def _wants_gzip(request: HttpRequest) -> bool:
    accepted = parse_accept_encoding(request.headers.get("Accept-Encoding", ""))
    is_whole = request.method == "GET" and "Range" not in request.headers
    return is_whole and "gzip" in accepted


@cache  # bounded by the files that were found at start-up
def _gzipped(path: str) -> bytes:
    return gzip.compress(Path(path).read_bytes(), mtime=0)
