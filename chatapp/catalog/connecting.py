"""Adding a provider, once one of its models has answered a real question."""

from itertools import count
from typing import NamedTuple

from django.db import transaction

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.catalog import connection_test, keys
from chatapp.catalog.models import LOCAL, ModelProfile, Provider, environment_names
from chatapp.catalog.presets import AZURE, OTHER, PRESETS
from streaming.model_names import everyday_model
from streaming.reasons import Reason, StreamError

PERMISSIONS = ["catalog.add_provider", "catalog.change_provider"]


class NoListError(StreamError):
    """The server did not list its models, so the admin may have to name one."""


class _Default(NamedTuple):
    name: str
    was_listed: bool
    wins: bool  # over one that is there already


def connect(admin: User, preset: str, base_url: str, key: str, model: str) -> str:
    """Gives the key of the model that answered. After a StreamError nothing is added.

    The same server again gets the new key, in place of a second row.
    """
    same = Provider.objects.filter(base_url=base_url).exclude(
        name__in=environment_names()
    )
    provider = same.first() or Provider(
        name=_unused_name(preset),
        base_url=base_url,
        offers_all=preset != AZURE,  # it lists its catalogue, and not the deployments
    )
    if provider.id is None or preset != OTHER:
        provider.protocol = PRESETS[preset].protocol
    provider.sealed_key, provider.is_enabled = keys.seal(key), True
    if model:
        connection_test.ask(ModelProfile(provider=provider, name=model), admin)
        listed = _listed(provider)
        provider.offers_all &= provider.id is not None or bool(listed)
        # Azure's is one of several deployments, and is no wish for a new default.
        is_azure = preset == AZURE
        chosen: _Default | None = _Default(
            model, model in listed and not is_azure, wins=not is_azure
        )
    else:
        model, is_usual = _first_to_answer(provider, admin)
        chosen = None if is_usual else _Default(model, was_listed=True, wins=False)
    _save(provider, chosen)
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


def _listed(provider: Provider) -> list[str]:
    try:
        return [facts.name for facts in connection_test.usable_models(provider)]
    except StreamError:
        return []


@transaction.atomic
def _save(provider: Provider, default: _Default | None) -> None:
    """With no default named, it follows the provider's list as that changes."""
    namesake = Provider.objects.filter(name=provider.name).first()
    if namesake and namesake.base_url == provider.base_url:
        provider.id = namesake.id
    elif namesake:  # another form took the name during the test
        provider.name = _unused_name(provider.name)
    provider.save()
    if default:
        defaults = ModelProfile.objects.filter(is_default=True)
        if default.wins:
            defaults.update(is_default=False)
        values = {"was_listed": default.was_listed}
        if not defaults.exists():
            values["is_default"] = True
        ModelProfile.objects.update_or_create(
            provider=provider, name=default.name, defaults=values
        )


def _unused_name(preset: str) -> str:
    taken = {
        LOCAL,
        *environment_names(),
        *Provider.objects.values_list("name", flat=True),
    }
    names = (preset if n == 1 else f"{preset}-{n}" for n in count(1))
    return next(name for name in names if name not in taken)
