import re
from collections import defaultdict
from pathlib import Path

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_file
from babel.messages.pofile import read_po

import web_ui
from web_ui import Site, create_app

ROOT = Path(web_ui.__file__).parent
EXTRACTORS = {"*.py": "python", "*.html": "jinja2", "*.js": "javascript"}


def italian():
    translations = defaultdict(set)
    for path in (ROOT / "translations/it").glob("*.po"):
        with path.open("rb") as file:
            for message in filter(lambda it: it.id, read_po(file, abort_invalid=True)):
                translations[message.id].add(message.string)
    return translations


def english():
    keywords = DEFAULT_KEYWORDS | {"t": None}
    options = {"silent": "false", "template_string": True, "parse_template_string": True}
    return {
        message
        for pattern, method in EXTRACTORS.items()
        for path in ROOT.rglob(pattern)
        for _, message, _, _ in extract_from_file(method, path, keywords, options=options)
    }


def test_every_text_has_one_italian_translation_with_the_same_blanks():
    translations, blanks = italian(), re.compile(r"%\(\w+\)s").findall
    assert len(texts := english()) > 100
    assert texts - translations.keys() == set()
    assert {text: found for text, found in translations.items() if len(found) > 1} == {}
    for text, (translation,) in translations.items():
        assert translation, text
        assert set(blanks(str(translation))) == set(blanks(str(text))), text


@pytest.mark.parametrize(
    ("accept", "query", "heading", "locale"),
    [
        ("it-CH,en;q=0.5", "", "Accedi", "it-CH"),
        ("de,en-GB;q=0.5", "", "Sign in", "en-GB"),
        ("en-US", "?language=it", "Accedi", "it"),
        ("de", "", "Accedi", "it"),  # the house's
        ("en-nonsense-x", "?language=xx", "Sign in", "en"),
    ],
)
def test_the_language_is_the_chosen_the_browsers_or_the_houses(pit, accept, query, heading, locale):
    pit.config.language = "it"
    client = create_app(Site(pit)).test_client()
    client.get(f"/sign-in{query}")
    page = client.get("/sign-in", headers={"Accept-Language": accept}).text
    assert f"<h1>{heading}</h1>" in page
    assert f'"locale": "{locale}"' in page
