from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ("spending", "0003_labels"),
    ]

    operations = [
        migrations.AddField(
            model_name="usagerecord",
            name="cache_write_price",
            field=models.DecimalField(decimal_places=4, max_digits=9, null=True, verbose_name="price of writing to the cache"),
        ),
        migrations.AddField(
            model_name="usagerecord",
            name="cache_write_tokens",
            field=models.PositiveBigIntegerField(default=0, verbose_name="tokens written to the cache"),
        ),
        migrations.AddField(
            model_name="usagerecord",
            name="cached_price",
            field=models.DecimalField(decimal_places=4, max_digits=9, null=True, verbose_name="price of cached input"),
        ),
        migrations.AddField(
            model_name="usagerecord",
            name="cached_tokens",
            field=models.PositiveBigIntegerField(default=0, verbose_name="cached tokens"),
        ),
        migrations.AddField(
            model_name="usagerecord",
            name="is_free",
            field=models.BooleanField(default=False, verbose_name="free"),
        ),
        migrations.AddField(
            model_name="usagerecord",
            name="is_title",
            field=models.BooleanField(default=False, verbose_name="title"),
        ),
        migrations.AddField(
            model_name="usagerecord",
            name="reasoning_tokens",
            field=models.PositiveBigIntegerField(default=0, verbose_name="reasoning tokens"),
        ),
    ]
