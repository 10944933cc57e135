from dataclasses import asdict, fields
from decimal import Decimal

from django.conf import settings
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from streaming.events import Usage
from streaming.model_facts import Prices

RUNNING = "streaming"  # a record's status is its answer's
_STATUSES = [
    (RUNNING, _("Running")),
    ("complete", _("Complete")),
    ("stopped", _("Stopped")),
    ("interrupted", _("Interrupted")),
]

# As `UsageRecord.is_unpriced`.
UNPRICED = Q(is_free=False, input_price=0, output_price=0) & ~Q(
    input_tokens=0, output_tokens=0
)

_SUM = [MinValueValidator(Decimal(0))]


class Allowance(models.Model):
    """The row with no user holds the defaults. A blank limit is the default's."""

    LIMITS = (
        *("messages_per_minute", "concurrent_answers"),
        *("daily_tokens", "monthly_tokens", "daily_cost", "monthly_cost"),
    )

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, verbose_name=_("user")
    )
    messages_per_minute = models.PositiveIntegerField(
        _("messages per minute"), null=True, blank=True
    )
    concurrent_answers = models.PositiveIntegerField(
        _("answers at once"), null=True, blank=True
    )
    daily_tokens = models.PositiveBigIntegerField(
        _("tokens a day"), null=True, blank=True
    )
    monthly_tokens = models.PositiveBigIntegerField(
        _("tokens a month"), null=True, blank=True
    )
    daily_cost = models.DecimalField(
        _("cost a day"), None, 12, 2, null=True, blank=True, validators=_SUM
    )
    monthly_cost = models.DecimalField(
        _("cost a month"), None, 12, 2, null=True, blank=True, validators=_SUM
    )
    ignores_defaults = models.BooleanField(
        _("ignore the defaults"),
        default=False,
        help_text=_("A blank limit then means no limit."),
    )

    class Meta:
        verbose_name = _("allowance")
        verbose_name_plural = _("allowances")

    def __str__(self) -> str:
        return str(self.user or gettext("Defaults for everyone"))


class UsageRecord(models.Model):
    """One generation's tokens and cost. It holds no text, and outlives its chat."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        db_index=False,
        verbose_name=_("user"),
    )
    answer_id = models.BigIntegerField(
        _("Answer"), null=True, unique=True
    )  # none for a test or a title
    api_key = models.ForeignKey(
        "api_keys.Key",
        models.SET_NULL,
        "usage",
        null=True,
        db_index=False,
        verbose_name=_("API key"),
    )
    is_tool_round = models.BooleanField(_("tool round"), default=False)
    is_title = models.BooleanField(_("title"), default=False)
    model = models.TextField(_("model"))  # the key of an offer
    status = models.CharField(
        _("status"), max_length=16, choices=_STATUSES, default=RUNNING
    )
    reason = models.CharField(_("reason"), max_length=32, blank=True)
    request_id = models.TextField(_("request id"), blank=True)

    started_at = models.DateTimeField(_("started"), default=timezone.now, db_index=True)
    asked_at = models.DateTimeField(_("model asked"), null=True)  # after any tools
    ended_at = models.DateTimeField(_("ended"), null=True)
    first_token_ms = models.PositiveIntegerField(_("first token, in ms"), null=True)

    input_tokens = models.PositiveBigIntegerField(_("input tokens"), default=0)
    output_tokens = models.PositiveBigIntegerField(_("output tokens"), default=0)
    # Parts of those two.
    cached_tokens = models.PositiveBigIntegerField(_("cached tokens"), default=0)
    cache_write_tokens = models.PositiveBigIntegerField(
        _("tokens written to the cache"), default=0
    )
    reasoning_tokens = models.PositiveBigIntegerField(_("reasoning tokens"), default=0)
    searches = models.PositiveIntegerField(_("searches"), default=0)  # the provider's
    is_estimated = models.BooleanField(_("estimated"), default=False)
    # For a million tokens, as they were at the time.
    input_price = models.DecimalField(
        _("input price"), max_digits=9, decimal_places=4, default=0
    )
    output_price = models.DecimalField(
        _("output price"), max_digits=9, decimal_places=4, default=0
    )
    cached_price = models.DecimalField(
        _("price of cached input"), max_digits=9, decimal_places=4, null=True
    )
    cache_write_price = models.DecimalField(
        _("price of writing to the cache"), max_digits=9, decimal_places=4, null=True
    )
    search_price = models.DecimalField(
        _("price of 1,000 searches"), max_digits=9, decimal_places=4, default=0
    )
    is_free = models.BooleanField(_("free"), default=False)  # and not just unpriced
    cost = models.DecimalField(_("cost"), max_digits=20, decimal_places=10, default=0)

    # While it runs: the most that it may yet use.
    held_tokens = models.PositiveBigIntegerField(_("tokens held"), default=0)
    held_cost = models.DecimalField(
        _("cost held"), max_digits=20, decimal_places=10, default=0
    )

    class Meta:
        verbose_name = _("usage record")
        verbose_name_plural = _("usage records")
        default_permissions = ["view"]
        indexes = [
            models.Index(fields=["user", "started_at"], name="usage_of_user"),
            models.Index(
                fields=["user"], condition=Q(status=RUNNING), name="usage_running"
            ),
            models.Index(fields=["request_id"], name="usage_by_request"),
            models.Index(
                fields=["api_key", "started_at"],
                condition=Q(api_key__isnull=False),
                name="usage_of_key",
            ),
            models.Index(
                fields=["user", "started_at"],
                condition=Q(api_key__isnull=True),
                name="usage_in_page",
            ),
        ]

    def __str__(self) -> str:
        return gettext("Usage record %s") % self.id

    @property
    def tokens(self) -> Usage:
        return Usage(**{f.name: getattr(self, f.name) for f in fields(Usage)})

    @tokens.setter
    def tokens(self, usage: Usage) -> None:
        for name, count in asdict(usage).items():
            setattr(self, name, count)

    @property
    def prices(self) -> Prices:
        caching = self.cached_price, self.cache_write_price
        return Prices(
            self.input_price, self.output_price, *caching, search=self.search_price
        )

    @property
    def is_unpriced(self) -> bool:
        is_priced = self.is_free or self.input_price or self.output_price
        return not is_priced and bool(self.input_tokens or self.output_tokens)

    @property
    def seconds(self) -> float | None:
        if not (self.asked_at and self.ended_at):
            return None
        return max(0, (self.ended_at - self.asked_at).total_seconds())

    @property
    def tokens_per_second(self) -> float | None:
        """From the first token on."""
        if self.seconds is None or self.first_token_ms is None:
            return None
        speaking = self.seconds - self.first_token_ms / 1000
        return self.output_tokens / speaking if speaking > 0 else None
