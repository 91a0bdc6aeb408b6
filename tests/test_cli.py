from urllib.parse import quote

import pytest
from django.db import connection

from benchmarks.installation import throwaway_installation


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        (["--help"], 0, "Serve a sample project"),
        (["help", "invite"], 0, "--role"),
        (["serve", "--help"], 0, "--port"),
        (["serve", "--port", "eighty"], 2, "invalid int value"),
        (["serv"], 1, "Did you mean serve?"),
    ],
)
def test_help_and_mistakes_start_and_create_nothing(arguments, status, text):
    with throwaway_installation() as installation:
        result = installation.run(*arguments, check=False)
        assert (result.returncode, installation.home.exists()) == (status, False)
        assert text in result.stdout + result.stderr


def test_outside_servers_are_used_and_no_embedded_one_starts(db, broker):
    outside = connection.settings_dict
    url = f"postgres://{outside['USER']}@{quote(outside['HOST'], safe='')}/{outside['NAME']}"
    with throwaway_installation(DATABASE_URL=url, BROKER_URL=broker) as installation:
        printed = installation.python(
            "from django.conf import settings; from django.db import connection\n"
            "from crowd.hosting.services import using_broker\n"
            "with using_broker(): print(connection.connection.info.dbname, settings.BROKER_URL)"
        )
        assert printed.split() == [outside["NAME"], broker]
        assert sorted(path.name for path in installation.home.iterdir()) == ["files", "state"]


def test_unreachable_database_is_named_without_a_traceback(tmp_path):
    with throwaway_installation(DATABASE_URL=f"postgres://me@{quote(str(tmp_path), safe='')}/data") as installation:
        result = installation.run("showmigrations", check=False)
    assert result.returncode == 1
    assert result.stderr.startswith("The database failed: ")
    assert "Traceback" not in result.stderr


def test_https_public_url_sets_hosts_origins_and_secure_cookies():
    with throwaway_installation(PUBLIC_URL="https://talk.example.org/") as installation:
        lines = installation.run("diffsettings").stdout.splitlines()
        assert {
            "PUBLIC_URL = 'https://talk.example.org'  ###",
            "ALLOWED_HOSTS = ['talk.example.org', '127.0.0.1', 'localhost', '[::1]']",
            "CSRF_TRUSTED_ORIGINS = ['https://talk.example.org']",
            "CSRF_COOKIE_SECURE = True",
            "SESSION_COOKIE_SECURE = True",
        } <= set(lines)
        assert "no issues" in installation.run("check", "--deploy", "--tag", "security").stdout
