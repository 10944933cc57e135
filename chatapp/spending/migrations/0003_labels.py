from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('spending', '0002_defaults'),
    ]

    operations = [
        migrations.AlterField(
            model_name='usagerecord',
            name='answer_id',
            field=models.BigIntegerField(null=True, unique=True, verbose_name='Answer'),
        ),
        migrations.AlterField(
            model_name='usagerecord',
            name='asked_at',
            field=models.DateTimeField(null=True, verbose_name='model asked'),
        ),
        migrations.AlterField(
            model_name='usagerecord',
            name='ended_at',
            field=models.DateTimeField(null=True, verbose_name='ended'),
        ),
        migrations.AlterField(
            model_name='usagerecord',
            name='first_token_ms',
            field=models.PositiveIntegerField(null=True, verbose_name='first token, in ms'),
        ),
        migrations.AlterField(
            model_name='usagerecord',
            name='held_cost',
            field=models.DecimalField(decimal_places=10, default=0, max_digits=20, verbose_name='cost held'),
        ),
        migrations.AlterField(
            model_name='usagerecord',
            name='held_tokens',
            field=models.PositiveBigIntegerField(default=0, verbose_name='tokens held'),
        ),
        migrations.AlterField(
            model_name='usagerecord',
            name='input_price',
            field=models.DecimalField(decimal_places=4, default=0, max_digits=9, verbose_name='input price'),
        ),
        migrations.AlterField(
            model_name='usagerecord',
            name='output_price',
            field=models.DecimalField(decimal_places=4, default=0, max_digits=9, verbose_name='output price'),
        ),
        migrations.AlterField(
            model_name='usagerecord',
            name='status',
            field=models.CharField(choices=[('streaming', 'Running'), ('complete', 'Complete'), ('stopped', 'Stopped'), ('interrupted', 'Interrupted')], default='streaming', max_length=16, verbose_name='status'),
        ),
    ]
