"""Remembering whose account a browser was not let into, to say why on each visit."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from chatapp.accounts.models import User

_KEY = "inactive_user"


def turn_away(request: HttpRequest, user: User) -> HttpResponse:
    request.session[_KEY] = user.id
    return redirect("account_inactive")


def turned_away(request: HttpRequest) -> User | None:
    return User.objects.filter(id=request.session.get(_KEY, 0)).first()
