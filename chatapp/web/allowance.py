"""A user's limits, in words."""

from django.utils import formats, timezone
from django.utils.translation import gettext as _

from chatapp.spending.allowances import LimitStatus
from chatapp.web.tags import amount


def refusal(status: LimitStatus) -> str:
    facts = {"what": status.label, "limit": amount(status.limit)}
    reached = _("You have reached your limit (%(what)s: %(limit)s).") % facts
    if status.used < status.limit:  # so it is what is held that reaches it
        held = _("You have used %(used)s, and %(held)s is held for running answers.")
        amounts = {"used": amount(status.used), "held": amount(status.held)}
        reached = f"{reached} {held % amounts}"
    return f"{reached} {_when_it_lifts(status)}"


def _when_it_lifts(status: LimitStatus) -> str:
    if not status.limit:
        return _("An admin can raise it.")
    if status.lifts_at is None:
        return _("Try again when one of your running answers has ended.")
    seconds = (status.lifts_at - timezone.now()).total_seconds()
    if seconds <= 60:
        return _("It lifts in %d s.") % (max(0, seconds) + 1)
    at = timezone.localtime(status.lifts_at)
    return _("It lifts on %s.") % formats.date_format(at, "Y-m-d H:i T")
