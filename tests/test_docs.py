"""Every example in the manual gives what it shows."""

import re
from pathlib import Path

import pytest
from documented import PUBLIC, run_examples

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXTS = {page.name: page.read_text("utf-8") for page in PAGES}


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if ">>>" in text])
def test_examples(name):
    run_examples(name, TEXTS[name])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", TEXTS[page.name])
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_page_lists_every_public_name():
    names = [name.rpartition(".")[2] for name in PUBLIC]
    assert [name for name in names if not re.search(rf"[`.]{name}\b", TEXTS["api.md"])] == []
