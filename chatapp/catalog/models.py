import json
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.contrib.auth.models import Group
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models.signals import m2m_changed
from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from chatapp import limits
from chatapp.catalog import keys
from streaming.providers.protocols import PROTOCOLS
from streaming.tools.mcp_server import McpServer
from streaming.web.engines import BRAVE, BRAVE_URL, SEARXNG, Engine

LOCAL = "local"

_PRICE = [MinValueValidator(Decimal(0))]


def protocols() -> list[tuple[str, Any]]:
    labels = {"openai": _("OpenAI-compatible")}
    return [(name, labels.get(name, it.label)) for name, it in PROTOCOLS.items()]


def _price(label: Any) -> Any:
    return models.DecimalField(
        label, None, 9, 4, null=True, blank=True, validators=_PRICE
    )


class Parameter(models.TextChoices):
    """What a user can set for a chat, on the models that allow it."""

    TEMPERATURE = "temperature", _("Temperature")
    TOP_P = "top_p", "Top-p"
    REASONING_EFFORT = "reasoning_effort", _("Reasoning effort")


class Provider(models.Model):
    """The environment's providers have rows too, for their models' settings."""

    name = models.SlugField(
        _("name"),
        unique=True,
        help_text=_("Such as openrouter. It is a part of usage records, so it stays."),
    )
    protocol = models.CharField(
        _("protocol"),
        max_length=16,
        choices=protocols,
        default="openai",
        help_text=_(
            "OpenAI-compatible means Responses for OpenAI and Azure, and Chat "
            "Completions elsewhere."
        ),
    )
    base_url = models.CharField(_("base URL"), max_length=limits.BASE_URL_CHARS)
    sealed_key = models.TextField(editable=False)
    is_enabled = models.BooleanField(_("enabled"), default=True)
    offers_all = models.BooleanField(
        _("offer all its models"),
        default=True,
        help_text=_("Otherwise, only those that you add under Models."),
    )
    searches = models.BooleanField(
        _("use its own web search"),
        null=True,
        blank=True,
        help_text=_(
            "Automatic means yes for OpenAI, Anthropic and OpenRouter. With no, its "
            "models use the site's search engine, if there is one."
        ),
    )
    search_price = _price(_("price of 1,000 searches"))

    class Meta:
        ordering = ["id"]
        verbose_name = _("provider")
        verbose_name_plural = _("providers")

    def __str__(self) -> str:
        return self.name

    @property
    def is_from_environment(self) -> bool:
        return self.name in environment_names()


def environment_names() -> list[str]:
    return [*settings.PROVIDERS, *([LOCAL] if settings.LOCAL_MODEL else [])]


class ModelProfile(models.Model):
    """What an admin has said about one model. A blank means what is known of it."""

    provider = models.ForeignKey(
        Provider, models.CASCADE, "profiles", verbose_name=_("provider")
    )
    name = models.CharField(
        _("name"),
        max_length=limits.MODEL_NAME_CHARS,
        help_text=_("Exactly as the provider spells it."),
    )
    display_name = models.CharField(_("display name"), max_length=80, blank=True)
    is_enabled = models.BooleanField(_("enabled"), default=True)
    is_default = models.BooleanField(
        _("default"),
        default=False,
        help_text=_("For everyone who has not yet used another."),
    )
    # Then it goes when the list drops it. One that was only typed in stays.
    was_listed = models.BooleanField(default=False, editable=False)
    is_restricted = models.BooleanField(
        _("restricted"),
        default=False,
        help_text=_(
            "Only members of its groups may use it. With no group, nobody may."
        ),
    )
    groups = models.ManyToManyField(
        Group,
        blank=True,
        verbose_name=_("groups"),
        help_text=_("Choosing a group restricts the model."),
    )

    context_tokens = models.PositiveIntegerField(
        _("context size"),
        null=True,
        blank=True,
        validators=[MinValueValidator(256)],
        help_text=_("In tokens."),
    )
    output_tokens = models.PositiveIntegerField(
        _("output limit"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text=_("In tokens. Set it if you use budgets: it bounds one answer."),
    )
    output_parameter = models.CharField(
        _("name of the output limit"),
        max_length=32,
        choices=[(name, name) for name in ("max_tokens", "max_completion_tokens")],
        default="max_tokens",
        help_text=_("OpenAI's own models want max_completion_tokens."),
    )
    allowed_parameters = models.JSONField(
        _("Allowed parameters"), default=list, blank=True
    )

    takes_images = models.BooleanField(_("takes images"), null=True, blank=True)
    takes_tools = models.BooleanField(_("takes tools"), null=True, blank=True)
    takes_schemas = models.BooleanField(
        _("takes JSON schemas"),
        null=True,
        blank=True,
        help_text=_("Otherwise, a chat's schema is given in the instructions only."),
    )
    is_double_escaped = models.BooleanField(_("gateway escapes twice"), default=False)

    input_price = _price(_("input price"))
    output_price = _price(_("output price"))
    cached_price = _price(_("price of cached input"))
    cache_write_price = _price(_("price of writing to the cache"))

    class Meta:
        ordering = ["provider_id", "name"]
        verbose_name = _("model")
        verbose_name_plural = _("models")
        constraints = [
            models.UniqueConstraint(fields=["provider", "name"], name="one_profile")
        ]

    def __str__(self) -> str:
        return f"{self.provider}:{self.name}"


@receiver(m2m_changed, sender=ModelProfile.groups.through)
def _restrict_when_given_a_group(
    instance: ModelProfile | Group, action: str, pk_set: set[int], **_: Any
) -> None:
    """Losing a group never undoes this, so a model cannot fall open."""
    if action != "post_add" or not pk_set:
        return
    if isinstance(instance, ModelProfile):
        instance.is_restricted, pk_set = True, {instance.id}
    ModelProfile.objects.filter(id__in=pk_set).update(is_restricted=True)


class ToolServer(models.Model):
    """An MCP server at a URL. A command can come only from the operator's file."""

    name = models.SlugField(
        _("name"),
        max_length=limits.TOOL_SERVER_NAME_CHARS,
        unique=True,
        help_text=_(
            "It starts the names of its tools, which chats store, so it stays."
        ),
    )
    url = models.CharField(_("URL"), max_length=limits.BASE_URL_CHARS)
    sealed_headers = models.TextField(editable=False)
    safe = models.TextField(
        _("safe tools"),
        blank=True,
        help_text=_(
            "These run without asking. Give one name a line, as the test lists them."
        ),
    )
    is_enabled = models.BooleanField(_("enabled"), default=True)
    is_for_everyone = models.BooleanField(
        _("for everyone"),
        default=False,
        help_text=_("Otherwise, only members of its groups may use it."),
    )
    groups = models.ManyToManyField(Group, blank=True, verbose_name=_("groups"))

    class Meta:
        ordering = ["name"]
        verbose_name = _("tool server")
        verbose_name_plural = _("tool servers")

    def __str__(self) -> str:
        return self.name

    def as_server(self) -> McpServer | None:
        """None if its headers can no longer be decrypted."""
        if (headers := keys.unseal(self.sealed_headers)) is None:
            return None
        names = self.safe.replace(",", " ").split()
        safe = [name.removeprefix(f"{self.name}__") for name in names]
        return McpServer(self.name, self.url, json.loads(headers or "{}"), safe=safe)


class SearchEngine(models.Model):
    """For the models whose providers do not search. One is enabled at a time."""

    kind = models.CharField(
        _("kind"),
        max_length=16,
        choices=[(SEARXNG, "SearXNG"), (BRAVE, "Brave")],
        default=SEARXNG,
    )
    url = models.CharField(
        _("URL"),
        max_length=limits.BASE_URL_CHARS,
        blank=True,
        help_text=_(
            "SearXNG's, without /search. Its settings must have json among "
            "search.formats. For Brave, leave this blank."
        ),
    )
    sealed_key = models.TextField(editable=False)
    is_enabled = models.BooleanField(_("enabled"), default=True)

    class Meta:
        ordering = ["id"]
        verbose_name = _("search engine")
        verbose_name_plural = _("search engines")

    def __str__(self) -> str:
        return self.get_kind_display()

    def as_engine(self) -> Engine | None:
        """None if its key can no longer be decrypted."""
        key = keys.unseal(self.sealed_key)
        return None if key is None else Engine(self.kind, self.url or BRAVE_URL, key)
