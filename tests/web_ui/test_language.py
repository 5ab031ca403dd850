import ast
import re
from collections import defaultdict
from pathlib import Path

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_file
from babel.messages.pofile import read_po
from playwright.sync_api import expect
from werkzeug.exceptions import NotFound

import web_ui
from firmware_bridge import Reading
from tests.support import send, sign_in
from tests.web_ui.console import REPAIR, Console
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


def wordings():
    """A pattern for each longer text in the code, in which anything may stand for a value."""
    yield re.escape(NotFound.description)
    for package in ("dealer_assist", "firmware_bridge", "web_ui"):
        for path in (ROOT.parent / package).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                parts = node.values if isinstance(node, ast.JoinedStr) else [node]
                texts = [it.value if isinstance(it, ast.Constant) else None for it in parts]
                if sum(len(it) for it in texts if isinstance(it, str)) > 15:
                    yield "".join(".+" if it is None else re.escape(it) for it in texts)


def test_the_servers_translated_messages_are_still_worded_so():
    with (ROOT / "translations/it/server.po").open("rb") as file:
        messages = [it.id for it in read_po(file) if it.id]
    said = re.compile("|".join(set(wordings()))).fullmatch
    assert not said("there is no such wording")
    assert [it for it in messages if not said(it)] == []


@pytest.mark.parametrize(
    ("path", "detail"),
    [
        ("/nowhere", "Questa pagina non esiste"),
        ("/tables/<b>%(x)s/display", "il tavolo &#39;&lt;b&gt;%(x)s&#39; non esiste"),
        ("/tables/1/rounds/7", "il tavolo 1 non ha questa mano: l&#39;ultima è la 1"),
        ("/staff", "serve un ispettore"),
        ("/api/v1/tables/9", "there is no table '9'"),
    ],
)
def test_a_page_gives_the_cause_in_italian_and_the_api_in_english(pit, path, detail):
    token = pit.staff.add_token("wall", "viewer")
    headers = {"Authorization": f"Bearer {token}", "Accept": "text/html", "Accept-Language": "it"}
    text = create_app(Site(pit)).test_client().get(path, headers=headers).text
    assert detail in text.rpartition("</header>")[2]


def test_the_console_and_the_alerts_give_the_servers_words_in_italian(page, pit, url):
    table, lost = pit.tables["1"], "Nothing is connected at COM3."
    send(table, "bet 1 10", "card KS 9D", "next")
    table.deliver([Reading("offline", f"{lost} Check the reader's cable and power.")])
    sign_in(page, url, pit.staff, "supervisor")
    page.goto(f"{url}/alerts?language=it")
    expect(page.locator("#open q")).to_contain_text("Non c'è nulla di collegato a COM3.")
    console = Console(page, pit).open(url)
    expect(page.locator("#guide small")).to_contain_text("Non c'è nulla di collegato a COM3.")
    console.keys(f"{REPAIR}8 5E")  # adjust round 5
    expect(page.locator("#guide small")).to_contain_text("la mano 5 non è chiusa")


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
