"""Only a label changes, so no SQL runs and the log keeps its triggers."""

from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('review', '0003_count_unpriced'),
    ]

    operations = [
        migrations.AlterField(
            model_name='read',
            name='route',
            field=models.CharField(choices=[('queue', 'Question or report in the queue'), ('list', 'Title in the list of chats'), ('search', 'Search'), ('transcript', 'Transcript'), ('stream', 'Running answer'), ('file', 'File'), ('export', 'Export')], max_length=16, verbose_name='what was read'),
        ),
    ]
