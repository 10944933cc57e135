"""Telling an admin what prices are in, and which models have none."""

from django.conf import settings
from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest
from django.utils.text import format_lazy
from django.utils.translation import gettext, gettext_lazy

from chatapp.catalog.menu import Menu
from chatapp.spending.models import Allowance
from chatapp.web.access import user_of

IN_CURRENCY = format_lazy(gettext_lazy("Amounts are in {}."), settings.CURRENCY)

_NAMED = 5


def warn_of_unpriced_models(request: HttpRequest) -> None:
    """Call it outside any transaction, since it may wait for a provider's list."""
    budgets = Allowance.objects.exclude(Q(daily_cost=None) & Q(monthly_cost=None))
    may_see = request.user.has_perm("spending.view_allowance")
    if not (request.method == "GET" and may_see and budgets.exists()):
        return
    offers = Menu(user_of(request), of_anyone=True).offers.values()
    if keys := [o.key for o in offers if o.profile.is_enabled and o.prices is None]:
        names = ", ".join(keys[:_NAMED]) + (", …" if keys[_NAMED:] else "")
        warning = gettext(
            "Cost budgets do not count unpriced models (%(count)d): %(names)s. "
            "Give them prices under Models, or set a budget in tokens."
        )
        messages.warning(request, warning % {"count": len(keys), "names": names})
