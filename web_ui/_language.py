"""English and Italian. Templates and scripts are written in English, and share one catalogue."""

from functools import cache
from gettext import NullTranslations
from io import BytesIO
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import Translations
from flask import Flask, request, session
from flask_babel import Babel, Domain, get_locale, gettext
from flask_wtf.csrf import generate_csrf

from web_ui._site import site

LANGUAGES = {"en": "English", "it": "Italiano"}
_FOLDER = Path(__file__).with_name("translations")


class _Catalogues(Domain):  # type: ignore[misc]
    """Reads the .po files themselves, so that there is no build step and nothing to go stale."""

    def get_translations(self) -> NullTranslations:
        return _translations(get_locale().language)


def install(app: Flask) -> None:
    Babel(app, locale_selector=_locale).domain_instance = _Catalogues()
    app.add_template_global(get_locale)
    app.jinja_env.globals["languages"] = LANGUAGES
    app.add_template_global(_for_scripts, "for_scripts")
    # For text that isn't ours, which a template's `_` would take for markup.
    app.add_template_filter(gettext, "translated")


def _locale() -> Locale:
    """The chosen language, else the browser's, else the house's; in the browser's region."""
    if request.args.get("language") in LANGUAGES:
        session["language"] = request.args["language"]
    asked = [tag.replace("-", "_") for tag in request.accept_languages.values()]
    spoken = (tag[:2] for tag in asked if tag[:2] in LANGUAGES)
    language = session.get("language") or next(spoken, site().pit.config.language)
    try:
        return Locale.parse(
            next(tag for tag in (*asked, language) if tag.split("_")[0] == language)
        )
    except (ValueError, UnknownLocaleError):
        return Locale(language)


def _for_scripts() -> dict[str, object]:
    locale, config = get_locale(), site().pit.config
    return {
        "locale": "-".join(filter(None, (locale.language, locale.territory))),
        "currency": config.currency,
        "timezone": config.timezone,
        "csrf": generate_csrf(),
        "messages": _messages(locale.language),
    }


@cache
def _catalogues(language: str) -> list[Catalog]:
    paths = sorted((_FOLDER / language).glob("*.po"))
    return [read_po(BytesIO(path.read_bytes()), locale=language) for path in paths]


@cache
def _translations(language: str) -> Translations:
    merged = Translations()
    for catalogue in _catalogues(language):
        compiled = BytesIO()
        write_mo(compiled, catalogue)
        compiled.seek(0)
        merged.merge(Translations(compiled))
    return merged


@cache
def _messages(language: str) -> dict[str, object]:
    messages = (it for catalogue in _catalogues(language) for it in catalogue)
    return {it.id: it.string for it in messages if it.id and isinstance(it.id, str)}
