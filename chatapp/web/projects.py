"""Making, changing and deleting projects. `conversations.chat` shows one."""

from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.http import urlencode
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from chatapp import limits
from chatapp.attachments.models import Attachment
from chatapp.chat import deletion, files
from chatapp.live.requests import Refusal
from chatapp.projects import files as project_files
from chatapp.projects.models import Project
from chatapp.web import wording
from chatapp.web.access import open_project, own_project, user_of, uuid_in
from chatapp.web.project_forms import MoveForm, NewProjectForm, ProjectForm
from chatapp.web.sidebar import in_no_project


@require_http_methods(["GET", "POST"])
@never_cache
def new(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = NewProjectForm(request.POST or None, Project(owner=user))
    if form.is_valid():
        id_ = form.cleaned_data["id"]
        if user.projects.exclude(id=id_).count() < limits.PROJECTS:
            Project.objects.get_or_create(
                id=id_, defaults={"owner": user, **form.values}
            )
            return redirect(own_project(request, id_))
        form.add_error(
            None, gettext("You can have up to %d projects.") % limits.PROJECTS
        )
    return _form_page(request, "dialogs/project.html", form)


@require_http_methods(["GET", "POST"])
@never_cache
def edit(request: HttpRequest, project_id: UUID) -> HttpResponse:
    project = own_project(request, project_id)
    form = ProjectForm(request.POST or None, project)
    if not form.is_valid():
        return _form_page(request, "dialogs/project.html", form, project=project)
    Project.objects.filter(id=project.id).update(
        changed_at=timezone.now(), **form.values
    )
    model = form.values["model"]
    # The tab has picked a model already, and would keep to it.
    query = (
        f"?{urlencode({'connected': model})}"
        if model not in ("", project.model)
        else ""
    )
    return redirect(project.get_absolute_url() + query)


@require_http_methods(["GET", "POST"])
@never_cache
def delete(request: HttpRequest, project_id: UUID) -> HttpResponse:
    project = own_project(request, project_id)
    if request.method == "POST":
        deletion.delete_project(
            project, with_chats=request.POST.get("chats") == "delete"
        )
        return redirect("new-chat")
    context = {
        "project": project,
        "own_chats": project.chats.filter(owner=project.owner_id).count(),
    }
    return render(request, "dialogs/delete_project.html", context)


def add_file(project: Project, file: Attachment) -> None:
    """A ValidationError says why it is refused."""
    replaced = list(project.files.filter(name=file.name).values_list("id", flat=True))
    try:
        project_files.add(project, file)
    except Project.DoesNotExist:
        raise ValidationError(wording.REFUSALS[Refusal.PROJECT_GONE]) from None
    finally:
        files.drop_if_unused([*replaced, file.id])


@require_http_methods(["GET", "POST"])
@never_cache
def remove_file(request: HttpRequest, project_id: UUID, file_id: UUID) -> HttpResponse:
    project = own_project(request, project_id)
    file = project.files.filter(id=file_id).first()
    if request.method == "GET":
        context = {"project": project, "file": file}
        return render(request, "dialogs/remove_file.html", context)
    if file:
        project_files.remove(project, file)
        files.drop_if_unused([file.id])
    return redirect(project)


@require_http_methods(["GET", "POST"])
@never_cache
def move_chats(request: HttpRequest) -> HttpResponse:
    """It lists those of the project that the query names as `from`, or of none."""
    user, named = user_of(request), request.GET.get("from")
    source = open_project(request, uuid_in(named)) if named else None
    form = MoveForm(request.POST or None, user, initial={"to": request.GET.get("to")})
    if form.is_valid():
        form.save()
        return redirect(form.cleaned_data["to"] or source or "new-chat")
    chats = user.conversations.of_the_page().filter(
        Q(project=source) if source else in_no_project(user)
    )
    listed = chats.only("id", "owner", "title", "active_at").order_by("-active_at")
    some = Paginator(listed, limits.MOVED_AT_ONCE).get_page(request.GET.get("page"))
    return _form_page(request, "dialogs/move.html", form, source=source, chats=some)


def _form_page(
    request: HttpRequest, template: str, form: ProjectForm | MoveForm, **context: object
) -> HttpResponse:
    status = 400 if form.is_bound else 200
    return render(request, template, {"form": form, **context}, status=status)
