"""`docs/configuration.md` lists what the environment can change."""

from pathlib import Path

from csp.constants import NONE, SELF

from chatapp import limits
from chatapp.config import environment, providers, sign_on, site, storage, tools

_PACKAGE = Path(__file__).resolve().parent
_INSTALLED = (_PACKAGE / "templates").is_dir()  # a wheel carries its assets inside
ASSETS_DIR = _PACKAGE if _INSTALLED else _PACKAGE.parent

_IN_FILE = environment.read_env_file(Path.cwd() / ".env")

# Holdfast

DATA_DIR = site.data_dir()
TUNING = environment.tuning()
PROVIDERS = providers.from_environment()
LOCAL_MODEL = providers.local_model(has_provider=bool(PROVIDERS))
LOCAL_MODEL_IS_FALLBACK = not environment.text("CHAT_LOCAL_MODEL")
TITLE_MODEL = providers.title_model()
CONTEXT_TOKENS_IS_SET = bool(environment.text("CHAT_CONTEXT_TOKENS"))
TEXT_ONLY_MODELS = environment.items("CHAT_TEXT_ONLY_MODELS")
DOUBLE_ESCAPED_MODELS = environment.items("CHAT_DOUBLE_ESCAPED_MODELS")
MCP_SERVERS = tools.mcp_servers()
SEARCH_URL = tools.search_url()
METRICS_TOKEN = environment.text("CHAT_METRICS_TOKEN")
REVIEW_SCOPE = environment.choice("CHAT_REVIEW_SCOPE", "all", "reported")
RETENTION_DAYS = site.retention_days()
CURRENCY = site.currency()
environment.choice("CHAT_SANITIZER", "bleach", "nh3")  # streaming.markdown reads it

# Storage

DATABASES = {"default": storage.database(DATA_DIR, TUNING.lease_seconds)}
MEDIA_ROOT = DATA_DIR / "uploads"
FILE_UPLOAD_PERMISSIONS = None  # the umask's, which `cli.main` makes private
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "chatapp.web.upload_handler.TidyUploadHandler",
]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# In the database, so that failed sign-ins are counted across processes and restarts.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "accounts_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},  # culling would forget some
    }
}

CHANNEL_LAYERS = {}
if _REDIS_URL := storage.redis_url():
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [_REDIS_URL], "prefix": "holdfast"},
    }

# Security

DEBUG = False
SECRET_KEY = site.secret_key(DATA_DIR)

_URLS = site.public_urls()
PUBLIC_URLS = [f"{url.scheme}://{url.netloc.decode()}" for url in _URLS]
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"] + [
    url.copy_with(port=None).netloc.decode() for url in _URLS
]
CSRF_TRUSTED_ORIGINS = PUBLIC_URLS
CSRF_FAILURE_VIEW = "chatapp.web.account.csrf_failure"

if _URLS and _URLS[0].scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    ALLAUTH_TRUSTED_PROXY_COUNT = 1
    SILENCED_SYSTEM_CHECKS = [
        "security.W005",  # HSTS for subdomains is not ours to declare,
        "security.W021",  # and nor is preloading.
        "security.W008",  # PublicUrlMiddleware refuses plain HTTP, with no loop.
    ]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "img-src": [SELF, "data:"],  # diagrams
        "object-src": [NONE],
    }
}
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_REDIRECT_URL = "/"
ACCOUNT_ADAPTER = "chatapp.accounts.adapter.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_FORMS = {"signup": "chatapp.accounts.forms.SignUpForm"}
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_SIGNUP_FIELDS = ["username*", "email", "password1*", "password2*"]
ACCOUNT_RATE_LIMITS = {"login": None}  # count failures only: offices share an address
ACCOUNT_UNIQUE_EMAIL = False  # an address identifies nobody here
PASSWORD_RESET_TIMEOUT = limits.PASSWORD_LINK_SECONDS

SIGNUP = environment.choice("CHAT_SIGNUP", "closed", "approval")
OIDC_SIGNUP = environment.choice("CHAT_OIDC_SIGNUP", "approval", "open", "closed")
OIDC = sign_on.oidc_app()
SOCIALACCOUNT_ADAPTER = "chatapp.accounts.adapter.SignOnAdapter"
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [OIDC] if OIDC else []}}

# Pages

INSTALLED_APPS = [
    "chatapp",
    "chatapp.accounts",
    "chatapp.api",
    "chatapp.api_keys",
    "chatapp.attachments",
    "chatapp.catalog",
    "chatapp.jobs",
    "chatapp.projects",
    "chatapp.saved_prompts",
    "chatapp.chat",
    "chatapp.importing",
    "chatapp.sharing",
    "chatapp.review",
    "chatapp.spending",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    *(["allauth.socialaccount.providers.openid_connect"] if OIDC else []),
    "chatapp.admin.apps.AdminApp",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "chatapp.web.middleware.PublicUrlMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "chatapp.web.compression.CompressedStaticMiddleware",
    "chatapp.web.compression.CompressedPagesMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "chatapp.web.large_forms.LargeFormMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "chatapp.web.middleware.ReaderLocaleMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
ROOT_URLCONF = "chatapp.urls"
ASGI_APPLICATION = "chatapp.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["chatapp.web.tags"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "chatapp.accounts.greeting.context",
            ],
        },
    }
]
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文"), ("zh-hant", "繁體中文")]
LOCALE_PATHS = [_PACKAGE / "locale"]
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
SERVESTATIC_USE_FINDERS = True  # no collectstatic step, and nothing to write
SERVESTATIC_MAX_AGE = 0  # revalidate, so that no page runs an older release's script

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": "%(levelname)s %(name)s %(message)s",
            "rename_fields": {"levelname": "level", "name": "logger"},
            "timestamp": "time",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "chatapp": {"level": "INFO"},
        "django": {"handlers": [], "level": "ERROR"},
        # These repeat an outage many times a second. We report it once ourselves.
        "channels_redis": {"level": "CRITICAL"},
        "mcp": {"level": "CRITICAL"},  # and its messages may quote a tool's arguments
        "psycopg": {"level": "ERROR"},
    },
}

environment.check_names(_IN_FILE)
