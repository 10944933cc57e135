import uuid
from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_lazy

from chatapp.accounts.models import User
from chatapp.attachments.models import Attachment
from chatapp.catalog.menu import Menu
from chatapp.catalog.offers import Offer
from chatapp.chat.models import Conversation, Role
from chatapp.chat.turns import Question, receipt_for
from chatapp.web import wording
from streaming import limits
from streaming.reasons import Reason
from streaming.text import storable

_STALE = {"required": wording.OUT_OF_DATE, "invalid": wording.OUT_OF_DATE}
_FILE_GONE = gettext_lazy("A file is no longer here. Remove it, and attach it again.")


class TypedText(forms.CharField):
    """Mends what could not be stored, and counts a line break as one character."""

    widget = forms.Textarea(attrs={"rows": 4, "dir": "auto"})

    def to_python(self, value: str | None) -> str | None:
        return super().to_python(storable(value or "").replace("\r\n", "\n"))

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {}  # with a `maxlength`, a browser would cut pasted text silently


def _question_field() -> TypedText:
    too_long = {"max_length": wording.TOO_LONG}
    return TypedText(
        required=False,
        strip=False,
        max_length=limits.MESSAGE_CHARS,
        error_messages=too_long,
    )


class AnswerForm(forms.Form):
    """What any request for an answer holds."""

    request_id = forms.UUIDField(error_messages=_STALE)
    model = forms.CharField(required=False)

    def __init__(self, *args: Any, user: User, usual_model: str = "") -> None:
        super().__init__(*args)
        self.user, self.menu = user, Menu(user)
        self._usual_model = usual_model

    def clean_model(self) -> Offer:
        on_offer, key = self.menu.offers, self.cleaned_data["model"]
        if not (default := self.menu.default):
            raise forms.ValidationError(gettext("No model is available yet."))
        if not key:
            return on_offer.get(self._usual_model, default)
        if key not in on_offer:
            raise forms.ValidationError(
                gettext("That model is no longer available. Choose another one.")
            )
        return on_offer[key]

    def key(self, subject: object) -> uuid.UUID:
        """The same for a repeated request. An edited one is new, and is not dropped."""
        return uuid.uuid5(self.cleaned_data["request_id"], repr(subject))


class QuestionForm(AnswerForm):
    @property
    def question(self) -> Question:
        raise NotImplementedError

    @property
    def receipt(self) -> uuid.UUID:
        return receipt_for(self.user, self.cleaned_data["request_id"])

    def clean(self) -> None:
        if self.errors:
            return
        text, attachments, _receipt = self.question
        if not text.strip() and not attachments:
            raise forms.ValidationError(gettext("Type a message first."))
        has_images = any(attachment.is_image for attachment in attachments)
        if has_images and not self.cleaned_data["model"].takes_images:
            raise forms.ValidationError(wording.NOTES[Reason.IMAGES_REFUSED])


class SendForm(QuestionForm):
    content = _question_field()
    parent = forms.IntegerField(required=False, error_messages=_STALE)

    def __init__(
        self, *args: Any, user: User, conversation: Conversation | None
    ) -> None:
        super().__init__(*args, user=user)
        self._conversation = conversation
        self.fields["attachment"] = forms.ModelMultipleChoiceField(
            user.attachments.defer("text"),
            required=False,
            error_messages={"invalid_choice": _FILE_GONE},
        )

    @property
    def question(self) -> Question:
        data = self.cleaned_data
        return Question(data["content"], data["attachment"], self.receipt)

    def clean_attachment(self) -> list[Attachment]:
        attachments = list(self.cleaned_data["attachment"])
        if len(attachments) > limits.FILES_PER_MESSAGE:
            raise forms.ValidationError(wording.TOO_MANY_FILES)
        return attachments

    def clean_parent(self) -> int | None:
        """The last answer on the sender's page, which may not be the newest one."""
        if self._conversation is None:
            return None
        answers = self._conversation.messages.filter(role=Role.ASSISTANT)
        parent = answers.filter(id=self.cleaned_data["parent"]).first()
        if parent is None:
            raise forms.ValidationError(wording.OUT_OF_DATE)
        if parent.is_streaming:
            raise forms.ValidationError(wording.STILL_ANSWERING)
        return parent.id


class EditForm(QuestionForm):
    edited = _question_field()
    # Files' ids. A field named "remove" would hide the form's own method from scripts.
    removed = forms.Field(required=False, widget=forms.MultipleHiddenInput)

    def __init__(self, *args: Any, user: User, attachments: list[Attachment]) -> None:
        super().__init__(*args, user=user)
        self._attachments = attachments

    @property
    def question(self) -> Question:
        removed = self["removed"].data or []
        kept = [file for file in self._attachments if str(file.id) not in removed]
        return Question(self.cleaned_data["edited"], kept, self.receipt)


class ReportForm(forms.Form):
    note = TypedText(
        label=gettext_lazy("What is wrong with it?"), max_length=limits.NOTE_CHARS
    )


class StreamForm(forms.Form):
    cursor = forms.IntegerField(min_value=0, max_value=2**31 - 1)


def first_error(form: forms.Form) -> str:
    return str(next(iter(form.errors.values()))[0])
