"""What a child process does for an import's job. It alone sets Django up there."""

import django


def work(import_id: str) -> None:
    django.setup()
    from chatapp.importing import running
    from chatapp.importing.models import Import, State

    run = Import.objects.filter(id=import_id).select_related("owner").first()
    if run and run.state == State.UNDOING:
        running.undo(run)
    elif run and run.state == State.RUNNING:
        running.run_import(run, run.upload)
        run.upload.unlink(missing_ok=True)
