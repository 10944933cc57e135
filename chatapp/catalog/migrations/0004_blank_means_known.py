"""A model's row had to give every ability and price. Now a blank means what is known.

So the old defaults, which said nothing, become blanks.
"""

from django.db import migrations


def blank_the_old_defaults(apps, schema_editor):
    profiles = apps.get_model("catalog", "ModelProfile").objects
    for ability in ("takes_images", "takes_tools", "takes_schemas"):
        profiles.filter(**{ability: True}).update(**{ability: None})
    unpriced = profiles.filter(input_price=0, output_price=0)
    unpriced.update(input_price=None, output_price=None)


class Migration(migrations.Migration):
    dependencies = [("catalog", "0003_known_facts")]
    operations = [migrations.RunPython(blank_the_old_defaults)]
