from typing import Any

from allauth.account.views import LoginView
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from chatapp.accounts import first_admin
from chatapp.locks import exclusive


class SignIn(LoginView):  # type: ignore[misc]
    def get_context_data(self, **kwargs: Any) -> Any:
        return super().get_context_data(needs_setup=first_admin.is_needed(), **kwargs)


@login_not_required
@never_cache
def setup(request: HttpRequest, token: str) -> HttpResponse:
    # Checked before the lock too, so that strangers cannot queue on it.
    if first_admin.admits(token):
        form = first_admin.FirstAdminForm(request.POST or None)
        if not form.is_valid():
            return render(request, "account/setup.html", {"form": form})
        with exclusive("setup"):
            if first_admin.is_needed():
                login(request, form.save())
                return redirect("new-chat")
    return render(request, "account/setup_closed.html", status=404)
