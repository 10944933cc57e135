"""Adding, claiming and finishing jobs. Leases go by the database's clock."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.db.models.functions import Now

from chatapp import limits
from chatapp.jobs.models import Job


def add(
    kind: str, subject: str, most_attempts: int = limits.JOB_ATTEMPTS, **details: Any
) -> None:
    """Unless that subject has such a job already."""
    job = Job(kind=kind, subject=subject, details=details, most_attempts=most_attempts)
    Job.objects.bulk_create([job], ignore_conflicts=True)


def claim(kinds: Collection[str]) -> Job | None:
    """The oldest that no process holds. One that has failed too often is dropped."""
    is_free = Q(lease_expires_at=None) | Q(lease_expires_at__lt=Now())
    while job := Job.objects.filter(is_free, kind__in=kinds).order_by("id").first():
        as_read = Job.objects.filter(id=job.id, attempts=job.attempts)
        job.attempts += 1
        expiry = Now() + timedelta(seconds=limits.JOB_LEASE_SECONDS)
        if job.attempts > job.most_attempts:
            as_read.delete()
        elif as_read.update(attempts=job.attempts, lease_expires_at=expiry):
            return job
    return None


def renew(job: Job, seconds: float) -> None:
    """For a job that may outlast its lease."""
    held = Job.objects.filter(id=job.id, attempts=job.attempts)
    held.update(lease_expires_at=Now() + timedelta(seconds=seconds))


def finish(job: Job) -> bool:
    """False if it is done already, or another process has taken it over.

    Call this in the transaction that saves the job's result.
    """
    deleted, _ = Job.objects.filter(id=job.id, attempts=job.attempts).delete()
    return bool(deleted)
