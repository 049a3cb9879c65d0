"""`autopr locate --semantic`, with the real default model."""

import json
from importlib.util import find_spec
from pathlib import Path

import pytest

from autopr_shell.settings import Settings

FILES = {
    "a.py": "def draw(canvas):\n    canvas.fill(colour, pixels)\n",
    "m.py": "def check(account):\n    verify(account.password, credentials)\n",
    "z.py": "def bill(order):\n    charge(order.price, currency)\n",
}


@pytest.fixture
def issue(repo, tmp_path):
    repo.commit("More", FILES)
    (tmp_path / "issue.txt").write_text("Users cannot sign in\n")
    return tmp_path / "issue.txt"


@pytest.fixture
def model_folder(need):
    """Never downloads: `hf download MODEL tokenizer.json onnx/model.onnx` puts it in place."""
    need(Path(spec.origin if (spec := find_spec("faiss")) else "the semantic extra"))
    from huggingface_hub import try_to_load_from_cache

    name = Settings().embedding_model
    need(tokenizer := Path(try_to_load_from_cache(name, "tokenizer.json") or name))
    return tokenizer.parent


def test_meaning_finds_what_words_cannot_and_is_cached(repo, issue, model_folder):
    def run(**env):
        done = repo.autopr("locate", issue, "--json", "--semantic", HF_HUB_OFFLINE="1", **env)
        return json.loads(done.stdout)["files"], done.stderr

    assert "m.py" not in repo.autopr("locate", issue, "--top", 1).stdout
    by_name = {"HF_HUB_CACHE": str(model_folder.parents[2])}
    files, progress = run(**by_name)
    assert (files[0]["path"], files[0]["why"]) == ("m.py", "close in meaning")
    assert progress == "Embedding 4 passages\n"
    assert run(**by_name) == (files, "")

    repo.commit("More", {"z.py": FILES["z.py"] + "def refund(order):\n    pass\n"})
    assert run(AUTOPR_EMBEDDING_MODEL=str(model_folder))[1] == "Embedding 1 passage\n"


def test_a_folder_without_a_model_is_explained(repo, issue, model_folder):
    done = repo.autopr("locate", issue, "--semantic", code=1, AUTOPR_EMBEDDING_MODEL=str(issue.parent))
    assert "Cannot load the embedding model" in done.stderr


def test_without_the_extra_it_says_how_to_install_it(repo, issue):
    (issue.parent / "faiss.py").write_text("raise ModuleNotFoundError('faiss')\n")
    done = repo.autopr("locate", issue, "--semantic", code=2, PYTHONPATH=str(issue.parent))
    assert "'.[semantic]'" in done.stderr
