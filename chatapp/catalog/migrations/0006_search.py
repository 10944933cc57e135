import django.core.validators
from decimal import Decimal
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0005_tool_servers"),
    ]

    operations = [
        migrations.CreateModel(
            name="SearchEngine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True,
                        primary_key=True,
                        serialize=False,
                        verbose_name="ID",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("searxng", "SearXNG"), ("brave", "Brave")],
                        default="searxng",
                        max_length=16,
                        verbose_name="kind",
                    ),
                ),
                (
                    "url",
                    models.CharField(
                        blank=True,
                        help_text="SearXNG's, without /search. Its settings must have json among search.formats. For Brave, leave this blank.",
                        max_length=500,
                        verbose_name="URL",
                    ),
                ),
                ("sealed_key", models.TextField(editable=False)),
                (
                    "is_enabled",
                    models.BooleanField(default=True, verbose_name="enabled"),
                ),
            ],
            options={
                "verbose_name": "search engine",
                "verbose_name_plural": "search engines",
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="provider",
            name="search_price",
            field=models.DecimalField(
                blank=True,
                decimal_places=4,
                max_digits=9,
                null=True,
                validators=[django.core.validators.MinValueValidator(Decimal("0"))],
                verbose_name="price of 1,000 searches",
            ),
        ),
        migrations.AddField(
            model_name="provider",
            name="searches",
            field=models.BooleanField(
                blank=True,
                help_text="Automatic means yes for OpenAI, Anthropic and OpenRouter. With no, its models use the site's search engine, if there is one.",
                null=True,
                verbose_name="use its own web search",
            ),
        ),
    ]
