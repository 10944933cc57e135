"""The Reviewers group, and the triggers that keep the access log as it was written.

To alter a table on SQLite, Django rebuilds it without its triggers. So a later
change to Read must create them again.
"""

from django.db import migrations

REFUSAL = "'The access log cannot be changed.'"
STATEMENTS = {
    "sqlite": [
        f"""CREATE TRIGGER review_read_no_{change} BEFORE {change} ON review_read
            BEGIN SELECT RAISE(ABORT, {REFUSAL}); END"""
        for change in ("update", "delete")
    ],
    "postgresql": [
        f"""CREATE FUNCTION review_read_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN RAISE integrity_constraint_violation USING MESSAGE = {REFUSAL}; END $$""",
        """CREATE TRIGGER review_read_fixed BEFORE UPDATE OR DELETE OR TRUNCATE
            ON review_read FOR EACH STATEMENT EXECUTE FUNCTION review_read_refuse()""",
    ],
}
PERMISSIONS = [
    ("review", "read", "read_chats", "Can read and review other people's chats"),
    ("spending", "usagerecord", "view_usagerecord", "Can view usage record"),
]


def fix_log(apps, schema_editor):
    for statement in STATEMENTS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


def create_group(apps, schema_editor):
    """Django makes permissions only after the last migration, so these come early."""
    kinds = apps.get_model("contenttypes", "ContentType").objects
    permissions = apps.get_model("auth", "Permission").objects
    group, _ = apps.get_model("auth", "Group").objects.get_or_create(name="Reviewers")
    for app_label, model, codename, name in PERMISSIONS:
        kind, _ = kinds.get_or_create(app_label=app_label, model=model)
        permission, _ = permissions.get_or_create(
            content_type=kind, codename=codename, defaults={"name": name}
        )
        group.permissions.add(permission)


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0001_initial"),
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
    ]
    operations = [migrations.RunPython(fix_log), migrations.RunPython(create_group)]
