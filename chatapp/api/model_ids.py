"""What a program calls each model."""

from collections import Counter

from chatapp.api.asked import Json
from chatapp.api.errors import ApiError
from chatapp.catalog.menu import Menu
from chatapp.catalog.offers import Offer


def by_id(menu: Menu) -> dict[str, Offer]:
    """A plain name, unless two providers offer it."""
    names = Counter(offer.name for offer in menu.offers.values())
    return {
        offer.name if names[offer.name] == 1 else offer.key: offer
        for offer in menu.offers.values()
    }


def find(menu: Menu, id_: str) -> Offer:
    """The long form always works, so that a new provider need break no script."""
    if offer := menu.offers.get(id_) or by_id(menu).get(id_):
        return offer
    message = f"You may ask no model named '{id_[:200]}'. GET /v1/models lists them."
    if keys := [offer.key for offer in menu.offers.values() if offer.name == id_]:
        message = f"Several providers offer '{id_}'. Name one: {', '.join(keys)}."
    raise ApiError(404, "model_not_found", message, "model")


def as_json(id_: str, offer: Offer) -> Json:
    return {"id": id_, "object": "model", "created": 0, "owned_by": offer.source}
