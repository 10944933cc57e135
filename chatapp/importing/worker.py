"""What a child process does for an import's job. It alone sets Django up there."""

import django


def work(import_id: str) -> None:
    django.setup()
    from chatapp.importing import running, undoing
    from chatapp.importing.models import Import, State

    row = Import.objects.filter(id=import_id)
    for owner_id in row.values_list("owner", flat=True):
        with running.turn_of(owner_id):
            run = row.select_related("owner").first()  # as the last turn has left it
            if run and run.state == State.UNDOING:
                undoing.undo(run)
            elif run:
                if run.state == State.RUNNING:
                    running.run_import(run, run.upload)
                run.upload.unlink(missing_ok=True)
