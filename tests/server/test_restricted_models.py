"""A model that is limited to groups never falls open."""

import pytest
from django.contrib.auth.models import Group
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from chatapp.accounts.models import User
from chatapp.catalog.menu import Menu
from chatapp.catalog.models import ModelProfile, Provider
from tests.support.databases import connected_to, on_both_databases
from tests.support.staff import Visitor, admin_cookies, said

MODELS, GROUPS = "/admin/catalog/modelprofile/", "/admin/auth/group/"


@pytest.fixture
def root(database):
    return Visitor(admin_cookies())


@pytest.fixture
def profile(database):
    provider = Provider.objects.create(
        name="own", base_url="http://127.0.0.1/v1", offers_all=False
    )
    return ModelProfile.objects.create(provider=provider, name="costly")


@pytest.fixture
def teams(database):
    return [Group.objects.create(name=name) for name in ("Red", "Blue")]


def is_open():
    return "own:costly" in Menu(User.objects.get_or_create(username="bob")[0]).offers


def form_of(root, profile):
    return root.open(f"{MODELS}{profile.id}/change/")


@on_both_databases
def test_deleting_all_its_groups_at_once_leaves_it_to_nobody(root, profile, teams):
    assert is_open()
    root.submit(form_of(root, profile), groups=[team.id for team in teams])
    root.submit(root.act(GROUPS, "delete_selected", *teams))
    assert not profile.groups.exists()
    assert not is_open()
    assert root.open(MODELS).html.select_one(".field-open_to").text == "Nobody"


def test_a_group_given_from_either_side_restricts_it(profile, teams):
    teams[0].modelprofile_set.add(profile)
    teams[0].modelprofile_set.clear()
    assert not is_open()


def test_only_unticking_restricted_opens_it(root, profile, teams):
    profile.groups.set(teams)
    refused = root.submit(form_of(root, profile), is_restricted=None)
    assert "untick its groups too" in said(refused)

    root.submit(form_of(root, profile), groups=None)
    assert (profile.groups.count(), is_open()) == (0, False)

    from_a_script = {"is_restricted": None, "initial-is_restricted": None}
    assert "changed" in said(root.submit(form_of(root, profile), **from_a_script))
    assert not is_open()

    root.submit(form_of(root, profile), is_restricted=None)
    assert is_open()


def test_a_group_ticked_before_an_error_is_saved_after_it(root, profile, teams):
    refused = root.submit(form_of(root, profile), groups=teams[0].id, input_price="x")
    assert "Enter a number" in said(refused)
    root.submit(refused, input_price="3")
    assert (profile.groups.get(), is_open()) == (teams[0], False)


def test_an_older_page_undoes_nothing(root, profile, teams):
    older_form, older_list = form_of(root, profile), root.open(MODELS)
    root.submit(form_of(root, profile), groups=teams[0].id, is_enabled=None)
    root.submit(older_form, input_price="3")
    root.submit(older_list, _save="", **{"form-0-output_price": "4"})

    profile.refresh_from_db()
    assert (profile.input_price, profile.output_price) == (3, 4)
    assert (profile.is_enabled, profile.is_restricted) == (False, True)
    assert profile.groups.get() == teams[0]


def test_its_rules_cannot_be_deleted_while_it_would_stay_on_offer(root, profile, teams):
    profile.groups.set(teams)
    confirmations = [
        root.open(f"{MODELS}{profile.id}/delete/"),
        root.act(MODELS, "delete_selected", profile),
    ]
    Provider.objects.update(offers_all=True)
    for page in confirmations:
        assert "would open it to everyone" in said(root.submit(page))
    assert ModelProfile.objects.exists()


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_a_model_that_had_groups_is_restricted_by_the_upgrade(request, kind, tmp_path):
    url = f"sqlite:///{tmp_path}/old.sqlite3"
    if kind == "postgres":
        postgres = request.getfixturevalue("postgres")
        postgres.execute("CREATE DATABASE unrestricted")
        url = postgres.url("unrestricted")
    with connected_to(url):
        call_command("migrate", "catalog", "0001", verbosity=0)
        old = MigrationLoader(connection).project_state(("catalog", "0001_initial"))
        provider = old.apps.get_model("catalog.Provider").objects.create(name="own")
        provider.profiles.create(name="free")
        provider.profiles.create(name="costly").groups.create(name="Red")
        call_command("migrate", "catalog", verbosity=0)
        stored = dict(ModelProfile.objects.values_list("name", "is_restricted"))
    assert stored == {"costly": True, "free": False}
