"""Taking an import back. Whatever the user has built on since then stays."""

from chatapp.chat import deletion, files
from chatapp.connections import taking_turns
from chatapp.importing.models import Import, ImportedChat


def undo(run: Import) -> None:
    ids = list(run.chats.values_list("id", flat=True))
    for done, added_id in enumerate(ids):
        with taking_turns():
            if (percent := 100 * done // len(ids)) != run.percent:
                run.percent = percent
                run.save(update_fields=["percent"])
            rows = run.chats.select_related("conversation").select_for_update()
            if added := rows.filter(id=added_id).first():
                _take_back(added)
    owner, made = run.owner, run.made
    untouched = owner.projects.filter(chats=None, changed_at=run.created_at)
    for project in untouched.filter(id__in=made.get("projects", ())):
        deletion.delete_project(project)
    for name, text in made.get("prompts", ()):
        owner.saved_prompts.filter(name=name, text=text).delete()
    if owner.instructions in made.get("instructions", ()):
        owner.instructions = ""
        owner.save(update_fields=["instructions"])
    run.delete()


def _take_back(added: ImportedChat) -> None:
    chat, own = added.conversation, set(added.message_ids.values())
    ids = set(chat.messages.values_list("id", flat=True))
    # An import that was undone before has left what this one's messages hung from.
    left = chat.imports.filter(run=None).values_list("message_ids", flat=True)
    if ids == own.union(*(it.values() for it in left)):
        deletion.delete(chat)
    elif own == {id_ for id_ in ids if id_ >= min(own)}:  # an earlier import's chat
        messages = chat.messages.filter(id__gte=min(own))
        attached = messages.values_list("attachments", flat=True)
        files.drop_if_unused(filter(None, attached))
        messages.delete()
        chat.kept_answer, chat.active_at = added.kept_before, added.active_before
        chat.save(update_fields=["kept_answer", "active_at"])
        added.delete()
