from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("catalog", "0004_blank_means_known"),
    ]

    operations = [
        migrations.CreateModel(
            name="ToolServer",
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
                    "name",
                    models.SlugField(
                        help_text="It starts the names of its tools, which chats store, so it stays.",
                        max_length=30,
                        unique=True,
                        verbose_name="name",
                    ),
                ),
                ("url", models.CharField(max_length=500, verbose_name="URL")),
                ("sealed_headers", models.TextField(editable=False)),
                (
                    "safe",
                    models.TextField(
                        blank=True,
                        help_text="These run without asking. Give one name a line, as the test lists them.",
                        verbose_name="safe tools",
                    ),
                ),
                (
                    "is_enabled",
                    models.BooleanField(default=True, verbose_name="enabled"),
                ),
                (
                    "is_for_everyone",
                    models.BooleanField(
                        default=False,
                        help_text="Otherwise, only members of its groups may use it.",
                        verbose_name="for everyone",
                    ),
                ),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True, to="auth.group", verbose_name="groups"
                    ),
                ),
            ],
            options={
                "verbose_name": "tool server",
                "verbose_name_plural": "tool servers",
                "ordering": ["name"],
            },
        ),
    ]
