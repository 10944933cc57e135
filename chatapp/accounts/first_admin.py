"""The one-time link that creates the first account."""

from django.contrib.auth.forms import UserCreationForm, UsernameField
from django.core.signing import BadSignature, TimestampSigner
from django.urls import reverse

from chatapp import limits
from chatapp.accounts.models import User

_SALT = "holdfast.first-admin"


def is_needed() -> bool:
    return not User.objects.exists()


def setup_path() -> str | None:
    if not is_needed():
        return None
    token = TimestampSigner(salt=_SALT, sep=".").sign("admin")
    return reverse("setup", args=[token])


def is_genuine(token: str) -> bool:
    try:
        TimestampSigner(salt=_SALT, sep=".").unsign(token, limits.SETUP_LINK_SECONDS)
    except BadSignature:
        return False
    return True


class FirstAdminForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username"]
        field_classes = {"username": UsernameField}

    def save(self, commit: bool = True) -> User:
        self.instance.is_staff = self.instance.is_superuser = True
        user: User = super().save(commit)
        return user
