from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("attachments", "0003_cut_texts")]
    operations = [migrations.RemoveField("attachment", "text")]
