"""Having groups was what restricted a model. That is now a fact of its own."""

from django.db import migrations, models


def restrict_models_with_groups(apps, schema_editor):
    profiles = apps.get_model("catalog", "ModelProfile").objects
    profiles.filter(groups__isnull=False).update(is_restricted=True)


class Migration(migrations.Migration):
    dependencies = [("catalog", "0001_initial")]
    operations = [
        migrations.AddField(
            model_name="modelprofile",
            name="is_restricted",
            field=models.BooleanField(default=False, help_text="Only members of its groups may use it. With no group, nobody may.", verbose_name="restricted"),
        ),
        migrations.AlterField(
            model_name="modelprofile",
            name="groups",
            field=models.ManyToManyField(blank=True, help_text="Choosing a group restricts the model.", to="auth.group", verbose_name="groups"),
        ),
        migrations.AlterField(
            model_name="modelprofile",
            name="allowed_parameters",
            field=models.JSONField(blank=True, default=list, verbose_name="Allowed parameters"),
        ),
        migrations.RunPython(restrict_models_with_groups),
    ]
