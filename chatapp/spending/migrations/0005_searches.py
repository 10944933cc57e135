from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("spending", "0004_cached_tokens_and_titles"),
    ]

    operations = [
        migrations.AddField(
            model_name="usagerecord",
            name="search_price",
            field=models.DecimalField(
                decimal_places=4,
                default=0,
                max_digits=9,
                verbose_name="price of 1,000 searches",
            ),
        ),
        migrations.AddField(
            model_name="usagerecord",
            name="searches",
            field=models.PositiveIntegerField(default=0, verbose_name="searches"),
        ),
    ]
