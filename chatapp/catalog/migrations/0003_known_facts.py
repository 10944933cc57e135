import chatapp.catalog.models
import django.core.validators
from decimal import Decimal
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ("catalog", "0002_restricted"),
    ]

    operations = [
        migrations.AddField(
            model_name="modelprofile",
            name="was_listed",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="modelprofile",
            name="cache_write_price",
            field=models.DecimalField(blank=True, decimal_places=4, max_digits=9, null=True, validators=[django.core.validators.MinValueValidator(Decimal("0"))], verbose_name="price of writing to the cache"),
        ),
        migrations.AddField(
            model_name="modelprofile",
            name="cached_price",
            field=models.DecimalField(blank=True, decimal_places=4, max_digits=9, null=True, validators=[django.core.validators.MinValueValidator(Decimal("0"))], verbose_name="price of cached input"),
        ),
        migrations.AlterField(
            model_name="modelprofile",
            name="context_tokens",
            field=models.PositiveIntegerField(blank=True, help_text="In tokens.", null=True, validators=[django.core.validators.MinValueValidator(256)], verbose_name="context size"),
        ),
        migrations.AlterField(
            model_name="modelprofile",
            name="input_price",
            field=models.DecimalField(blank=True, decimal_places=4, max_digits=9, null=True, validators=[django.core.validators.MinValueValidator(Decimal("0"))], verbose_name="input price"),
        ),
        migrations.AlterField(
            model_name="modelprofile",
            name="is_default",
            field=models.BooleanField(default=False, help_text="For everyone who has not yet used another.", verbose_name="default"),
        ),
        migrations.AlterField(
            model_name="modelprofile",
            name="output_price",
            field=models.DecimalField(blank=True, decimal_places=4, max_digits=9, null=True, validators=[django.core.validators.MinValueValidator(Decimal("0"))], verbose_name="output price"),
        ),
        migrations.AlterField(
            model_name="modelprofile",
            name="takes_images",
            field=models.BooleanField(blank=True, null=True, verbose_name="takes images"),
        ),
        migrations.AlterField(
            model_name="modelprofile",
            name="takes_schemas",
            field=models.BooleanField(blank=True, help_text="Otherwise, a chat's schema is given in the instructions only.", null=True, verbose_name="takes JSON schemas"),
        ),
        migrations.AlterField(
            model_name="modelprofile",
            name="takes_tools",
            field=models.BooleanField(blank=True, null=True, verbose_name="takes tools"),
        ),
        migrations.AlterField(
            model_name="provider",
            name="protocol",
            field=models.CharField(choices=chatapp.catalog.models.protocols, default="openai", help_text="OpenAI-compatible means Responses for OpenAI and Azure, and Chat Completions elsewhere.", max_length=16, verbose_name="protocol"),
        ),
    ]
