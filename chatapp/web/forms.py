import uuid
from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_lazy

from chatapp.catalog import offers
from chatapp.chat.models import Conversation, Message, Role
from streaming import limits
from streaming.text import storable

OUT_OF_DATE = gettext_lazy("This page is out of date. Reload it, and try again.")
_STALE = {"required": OUT_OF_DATE, "invalid": OUT_OF_DATE}


class AnswerForm(forms.Form):
    """What any request for an answer holds."""

    request_id = forms.UUIDField(error_messages=_STALE)
    model = forms.CharField(required=False)

    def __init__(self, *args: Any, usual_model: str = "") -> None:
        super().__init__(*args)
        self._usual_model = usual_model

    def clean_model(self) -> offers.Offer:
        on_offer, key = offers.current(), self.cleaned_data["model"]
        if not on_offer:
            raise forms.ValidationError(gettext("No model is available yet."))
        if not key:
            return on_offer.get(self._usual_model) or next(iter(on_offer.values()))
        if key not in on_offer:
            raise forms.ValidationError(
                gettext("That model is no longer available. Choose another one.")
            )
        return on_offer[key]

    def key(self, *subject: object) -> uuid.UUID:
        """The same for a repeated request. An edited one is new, and is not dropped."""
        return uuid.uuid5(self.cleaned_data["request_id"], repr(subject))


class QuestionField(forms.Field):
    """Unlike a CharField it keeps indentation, and mends what cannot be stored."""

    def clean(self, value: str | None) -> str:
        text = storable(value or "").replace("\r\n", "\n")
        if not text.strip():
            raise forms.ValidationError(gettext("Type a message first."))
        if len(text) > limits.MESSAGE_CHARS:
            raise forms.ValidationError(too_long())
        return text


class SendForm(AnswerForm):
    content = QuestionField()
    parent = forms.IntegerField(required=False, error_messages=_STALE)

    def __init__(self, *args: Any, conversation: Conversation | None) -> None:
        super().__init__(*args)
        self._conversation = conversation

    def clean_parent(self) -> Message | None:
        """The last answer on the sender's page, which may not be the newest one."""
        if self._conversation is None:
            return None
        answers = self._conversation.messages.filter(role=Role.ASSISTANT)
        parent = answers.filter(id=self.cleaned_data["parent"]).first()
        if parent is None:
            raise forms.ValidationError(OUT_OF_DATE)
        if parent.is_streaming:
            raise forms.ValidationError(
                gettext("Wait for this answer to finish, or stop it.")
            )
        return parent


class StreamForm(forms.Form):
    cursor = forms.IntegerField(min_value=0, max_value=2**31 - 1)


def too_long() -> str:
    return (
        gettext(
            "This message is too long: the limit is %s characters. Send it in parts."
        )
        % f"{limits.MESSAGE_CHARS:,}"
    )


def first_error(form: forms.Form) -> str:
    return str(next(iter(form.errors.values()))[0])
