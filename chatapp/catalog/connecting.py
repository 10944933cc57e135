"""Adding a provider, once one of its models has answered a real question."""

from itertools import count

from django.db import transaction

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.catalog import connection_test, keys
from chatapp.catalog.models import LOCAL, ModelProfile, Provider, environment_names
from chatapp.catalog.presets import AZURE, PRESETS
from streaming.model_names import everyday_model
from streaming.reasons import Reason, StreamError

PERMISSIONS = ["catalog.add_provider", "catalog.change_provider"]


class NoListError(StreamError):
    """The server did not list its models, so the admin may have to name one."""


def connect(admin: User, preset: str, base_url: str, key: str, model: str) -> str:
    """Gives the key of the model that answered. After a StreamError nothing is added.

    The same server again gets the new key, in place of a second row.
    """
    same = Provider.objects.filter(base_url=base_url).exclude(
        name__in=environment_names()
    )
    provider = same.first() or Provider(
        name=_unused_name(preset),
        protocol=PRESETS[preset].protocol,
        base_url=base_url,
        offers_all=preset != AZURE,  # it lists its catalogue, and not the deployments
    )
    provider.sealed_key, provider.is_enabled = keys.seal(key), True
    if model:
        connection_test.ask(ModelProfile(provider=provider, name=model), admin)
        provider.offers_all &= provider.id is not None or _has_a_list(provider)
        is_usual = False
    else:
        model, is_usual = _first_to_answer(provider, admin)
    _save(provider, default=None if is_usual else model)
    return f"{provider.name}:{model}"


def _first_to_answer(provider: Provider, admin: User) -> tuple[str, bool]:
    """And whether it is the usual choice. An account may lack a model that it lists."""
    try:
        untried = connection_test.usable_models(provider)
    except StreamError as error:
        if error.reason in (Reason.MODEL_UNAVAILABLE, Reason.SCHEMA_REJECTED):
            raise NoListError(error.reason, error.detail) from None
        raise
    for tries in count(1):
        untried.remove(model := everyday_model(untried))
        try:
            connection_test.ask(ModelProfile(provider=provider, name=model.name), admin)
        except StreamError as error:
            is_its_own = error.reason is Reason.MODEL_UNAVAILABLE
            if not (is_its_own and untried and tries < limits.MODELS_TO_TRY):
                raise
        else:
            break
    return model.name, tries == 1


def _has_a_list(provider: Provider) -> bool:
    try:
        return bool(connection_test.usable_models(provider))
    except StreamError:
        return False


@transaction.atomic
def _save(provider: Provider, default: str | None) -> None:
    """With no default named, it follows the provider's list as that changes."""
    fields = ("protocol", "base_url", "sealed_key", "is_enabled", "offers_all")
    values = {name: getattr(provider, name) for name in fields}
    row, _ = Provider.objects.update_or_create(name=provider.name, defaults=values)
    if default:
        profile, _ = ModelProfile.objects.get_or_create(provider=row, name=default)
        if not ModelProfile.objects.filter(is_default=True).exists():
            profile.is_default = True
            profile.save(update_fields=["is_default"])


def _unused_name(preset: str) -> str:
    taken = {
        LOCAL,
        *environment_names(),
        *Provider.objects.values_list("name", flat=True),
    }
    names = (preset if n == 1 else f"{preset}-{n}" for n in count(1))
    return next(name for name in names if name not in taken)
