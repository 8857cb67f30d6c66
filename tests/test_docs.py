"""Every example in the manual and in the public docstrings gives what it shows."""

import doctest
import re
from pathlib import Path

import pytest

import foldwise
from foldwise import metrics, model_selection, preprocessing

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PUBLIC = {
    name: getattr(module, name)
    for module in (foldwise, metrics, model_selection, preprocessing)
    for name in module.__all__
}
TEXTS = {page.name: page.read_text("utf-8") for page in PAGES}
TEXTS |= {name: obj.__doc__ for name, obj in PUBLIC.items()}


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if ">>>" in text])
def test_examples(name):
    for package in re.findall(r">>> import .*\b(pandas|dask|distributed)\b", TEXTS[name]):
        pytest.importorskip(package)
    examples = doctest.DocTestParser().get_doctest(TEXTS[name], {}, name, name, 0)
    assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", TEXTS[page.name])
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_page_lists_every_public_name():
    assert [name for name in PUBLIC if not re.search(rf"[`.]{name}\b", TEXTS["api.md"])] == []
