from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    instructions = models.TextField(blank=True)  # for the model, in every chat
    language = models.CharField(max_length=16, blank=True)  # blank: the browser's
