from django.db import models

from chatapp import limits


class Job(models.Model):
    """It is deleted once it is done. If its process dies, its lease lapses."""

    kind = models.CharField(max_length=32)
    subject = models.CharField(max_length=64)  # such as a chat's id
    details = models.JSONField(default=dict)
    attempts = models.PositiveSmallIntegerField(default=0)
    most_attempts = models.PositiveSmallIntegerField(default=limits.JOB_ATTEMPTS)
    lease_expires_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint("kind", "subject", name="one_job")]

    def __str__(self) -> str:
        return f"Job {self.kind} for {self.subject}"
