"""The picture of a mermaid fence. Nothing of it is stored."""

import logging

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from chatapp import limits
from chatapp.connections import release_connection
from chatapp.web.access import user_of
from streaming import diagrams
from streaming.children.child import Bounds
from streaming.children.pool import Pool
from streaming.children.protocol import ChildError
from streaming.text import storable

logger = logging.getLogger(__name__)

BOUNDS = Bounds(seconds=10, megabytes=1024, niceness=5)  # most take under 20 ms

_pool = Pool("diagrams", BOUNDS)


@require_POST
def draw(request: HttpRequest) -> HttpResponse:
    """As plain text, so that no browser runs it. The page shows it through an `img`."""
    source, svg = storable(request.POST.get("source", "")), None
    if len(source) <= limits.DIAGRAM_CHARS:
        owner_id = user_of(request).id
        release_connection()
        try:
            svg = _pool.submit(owner_id, diagrams.draw, source).result()
        except ChildError as error:
            logger.warning("a diagram was not drawn", extra={"error": error.cause})
    if svg is None:
        return HttpResponse(status=204)
    return HttpResponse(svg, content_type="text/plain; charset=utf-8")
