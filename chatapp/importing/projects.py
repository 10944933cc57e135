"""An export's folders, which become projects."""

from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext

from chatapp import limits
from chatapp.importing.files import Files
from chatapp.importing.models import Import
from chatapp.importing.records import Cause, Folder
from chatapp.importing.rows import id_for, insert, model_key, own_ids
from chatapp.projects.models import Project


class Projects:
    """For one import. A project that was there before it stays as it is."""

    def __init__(self, run: Import, files: Files) -> None:
        self._run, self._owner, self._files = run, run.owner, files

    def store(self, folder: Folder, first_title: str = "") -> Project | None:
        """One that the export does not name is called after its first chat."""
        id_ = id_for(self._owner, folder.key)
        usable = Project.objects.open_to(self._owner.id)
        project = usable.filter(id__in=[id_, *own_ids(folder.key)]).first()
        if not (project or folder.is_optional):
            project = self._new(id_, folder, first_title)
        if project and str(project.id) in self._run.made.get("projects", ()):
            for file in folder.files[: limits.PROJECT_FILES]:
                project.files.add(self._files.store(file))
            self._files.lost += len(folder.files[limits.PROJECT_FILES :])
        return project

    def _new(self, id_: UUID, folder: Folder, first_title: str) -> Project | None:
        name = folder.name or gettext("Folder of “%s”") % first_title[:40]
        if self._owner.projects.count() >= limits.PROJECTS:
            self._run.add_problem(Cause.TOO_MANY_PROJECTS, name)
            return None
        project = Project(
            id=id_,
            owner=self._owner,
            name=name[: limits.PROJECT_NAME_CHARS],
            instructions=folder.instructions,
            model=model_key(folder.model),
            tools=list(folder.tools),
            group=self._owner.groups.filter(name=folder.group).first(),
            created_at=folder.created_at or timezone.now(),
            changed_at=self._run.created_at,  # so undoing knows if it is untouched
        )
        self._run.will_make("projects", str(id_))
        insert(project)
        return project
