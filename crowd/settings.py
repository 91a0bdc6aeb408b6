"""Django settings. Everything that differs between installations comes from the environment."""

import os
from pathlib import Path

from django.conf import global_settings
from django.utils.functional import SimpleLazyObject
from django.utils.module_loading import import_string

from crowd.hosting.addresses import database_settings, outside_broker, parse_public_url
from crowd.hosting.home import Home, default_home, parse_backup_days
from crowd.hosting.postgres import Postgres
from crowd.hosting.valkey import Valkey
from crowd.storage.address import parse_copies_limit, parse_storage_url

PACKAGE = Path(__file__).resolve().parent
# What goes before a command that a page or a message suggests.
PROGRAM = "./run" if (PACKAGE.parent / "run").is_file() else "dialoguegraph"

HOME = Path(os.environ.get("DIALOGUEGRAPH_HOME") or default_home()).expanduser().resolve()
_home = Home(HOME)
BACKUP_DAYS = parse_backup_days(os.environ.get("BACKUP_DAYS") or "7")

_database_url, _broker_url = os.environ.get("DATABASE_URL", ""), os.environ.get("BROKER_URL", "")
EMBEDDED_DATABASE = None if _database_url else Postgres(_home)
EMBEDDED_BROKER = None if _broker_url else Valkey(_home)
DATABASES = {
    "default": {
        **database_settings(EMBEDDED_DATABASE.url if EMBEDDED_DATABASE else _database_url),
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,
    }
}
BROKER_URL = EMBEDDED_BROKER.url if EMBEDDED_BROKER else outside_broker(_broker_url)

_storage_url = os.environ.get("STORAGE_URL", "")
STORAGE = parse_storage_url(_storage_url, has_database=bool(_database_url)) if _storage_url else None
STORAGES = {
    **global_settings.STORAGES,
    "shared": {"BACKEND": "crowd.storage.bucket.Bucket", "OPTIONS": {"address": STORAGE}},
}
MEDIA_ROOT = _home.copies if STORAGE else _home.files
LOCAL_COPIES_BYTES = parse_copies_limit(os.environ.get("LOCAL_COPIES_GB") or "20")
# Lazy, so that importing the settings writes nothing and asks no server.
SECRET_KEY = os.environ.get("SECRET_KEY") or SimpleLazyObject(lambda: import_string("crowd.storage.secret.read_key")())

PUBLIC_URL, _host = parse_public_url(os.environ.get("PUBLIC_URL") or _home.address())
ALLOWED_HOSTS = [_host, "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
if SESSION_COOKIE_SECURE:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT, SECURE_SSL_HOST = True, PUBLIC_URL.removeprefix("https://")
    SECURE_HSTS_SECONDS, SECURE_HSTS_INCLUDE_SUBDOMAINS = 30 * 24 * 3600, True
# Asking browsers to preload a domain binds it to https for years. That is for its owner to decide, not a campaign.
SILENCED_SYSTEM_CHECKS = ["security.W021"]
SECURE_REFERRER_POLICY = "same-origin"
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)
DATA_UPLOAD_MAX_MEMORY_SIZE = 4 * 2**20
MAX_UPLOAD_BYTES = 8 * 2**30

LOGGING_CONFIG = "dialoguegraph.logs.set_up_logs"
# What that function is given: the levels of other programs' loggers.
LOGGING = {"django": "warning", "django.request": "error", "django.server": "error", "gunicorn.error": "warning"}

INSTALLED_APPS = [
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "crowd",
    "django.forms",
]
MIDDLEWARE = [
    "crowd.hosting.middleware.https_unless_told",
    "django.middleware.security.SecurityMiddleware",
    "crowd.hosting.middleware.browser_policies",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "crowd.hosting.middleware.KnownHost",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "crowd.hosting.middleware.body_size_limit",
    "crowd.hosting.middleware.DatabaseOutage",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
CACHES = {"default": {"BACKEND": "django.core.cache.backends.filebased.FileBasedCache", "LOCATION": HOME / "cache"}}
ROOT_URLCONF = "crowd.urls"
APPEND_SLASH = False
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ja", "日本語"), ("zh-hans", "中文")]
LANGUAGE_COOKIE_AGE = 365 * 86_400
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A checkout keeps the pages at its top; a wheel carries them inside the app.
        "DIRS": [PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["crowd.api.auth.AdminTokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["crowd.api.auth.HasToken"],
    "DEFAULT_PARSER_CLASSES": ["crowd.api.parsers.JSONBodyParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "crowd.api.negotiation.IgnoreAccept",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "crowd.api.errors.present_error",
    "UNAUTHENTICATED_USER": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "DialogueGraph",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_PATCH": False,
    "ENUM_NAME_OVERRIDES": {
        "ActionSubject": "crowd.actions.models.Action.Subject",
        "EntranceKind": "crowd.recruiting.models.Entrance.Kind",
        "EntranceRole": "crowd.recruiting.models.Entrance.Role",
        "WorkerRole": "crowd.accounts.models.Worker.Role",
        "WorkKind": "crowd.work.models.Kind",
        "FlagReason": "crowd.quality.models.Flag.Reason",
        "OfferReason": "crowd.work.schema.REASONS",
        "ProjectState": "crowd.projects.models.Project.State",
        "JobState": "crowd.jobs.models.Job.State",
        "InvitedRole": "crowd.accounts.links.INVITED_ROLES",
    },
}
