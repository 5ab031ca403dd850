"""English and Italian. Templates and scripts are written in English, and share one catalogue."""

import re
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
_BLANK = re.compile(r"%\\\((\w+)\\\)s")  # as `re.escape` leaves it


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
    app.add_template_filter(translated)


def translated(text: str) -> str:
    """A message of the engine's, the pit's or a reader's, which comes with its blanks filled in."""
    for english, shape in _shapes(get_locale().language).items():
        if found := re.fullmatch(shape, text):
            return str(gettext(english, **found.groupdict()))
    return str(gettext(text))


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
        # JavaScript names a group without the P.
        "shapes": {key: it.replace("(?P<", "(?<") for key, it in _shapes(locale.language).items()},
    }


@cache
def _catalogues(language: str) -> dict[str, Catalog]:
    paths = sorted((_FOLDER / language).glob("*.po"))
    return {path.stem: read_po(BytesIO(path.read_bytes()), locale=language) for path in paths}


@cache
def _shapes(language: str) -> dict[str, str]:
    """For each of the server's messages that has blanks, a pattern that finds what fills them."""
    texts = (str(it.id) for it in _catalogues(language).get("server", ()))
    return {it: _BLANK.sub(r"(?P<\1>.+)", re.escape(it)) for it in texts if "%(" in it}


@cache
def _translations(language: str) -> Translations:
    merged = Translations()
    for catalogue in _catalogues(language).values():
        compiled = BytesIO()
        write_mo(compiled, catalogue)
        compiled.seek(0)
        merged.merge(Translations(compiled))
    return merged


@cache
def _messages(language: str) -> dict[str, object]:
    messages = (it for catalogue in _catalogues(language).values() for it in catalogue)
    return {it.id: it.string for it in messages if it.id and isinstance(it.id, str)}
