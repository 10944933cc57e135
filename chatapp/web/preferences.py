from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from chatapp.accounts.greeting import announce
from chatapp.web.access import user_of
from chatapp.web.setup_forms import PreferencesForm


@require_http_methods(["GET", "POST"])
@never_cache
def edit(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = PreferencesForm(request.POST or None, initial=vars(user))
    if not form.is_valid():
        status = 400 if form.is_bound else 200
        return render(request, "dialogs/settings.html", {"form": form}, status=status)
    user.instructions = form.cleaned_data["instructions"]
    user.language = form.cleaned_data["language"]
    user.save(update_fields=["instructions", "language"])
    if request.headers.get("Sec-Fetch-Dest") != "empty":  # a dialog says so itself
        announce(request, gettext("Saved."))
    return redirect("new-chat")
