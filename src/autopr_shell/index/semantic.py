"""Finds the functions nearest to an issue in meaning. Vectors are cached by passage, the index by commit."""

from collections.abc import Sequence
from hashlib import sha256

from autopr_core.errors.locate import MissingExtra
from autopr_core.locate.documents import Document
from autopr_core.locate.meaning import NEIGHBOURS, passages, question, reciprocal_ranks
from autopr_core.locate.query import Query
from autopr_core.locate.scoring import Scores
from autopr_core.text import count
from autopr_shell.failure import Failed
from autopr_shell.index.snapshot import Snapshot
from autopr_shell.index.tree import read_texts
from autopr_shell.progress import Progress

try:
    import faiss
    import numpy as np

    from autopr_shell.index.embeddings import Embedder
except ImportError as error:
    raise Failed(MissingExtra("semantic")) from error


def closest_in_meaning(snapshot: Snapshot, query: Query, model: str) -> Scores:
    embedder = Embedder.load(model)
    asked = np.frombuffer(embedder.embed(question(query)), np.float32).reshape(1, -1)
    sources = [document for document in snapshot.documents if document.role == "source"]
    key = _digest(ascii([(document.path, document.blob) for document in sources]))
    paths, saved = snapshot.store.get(
        f"faiss-{embedder.identity}",
        [key],
        lambda _: {key: _build_index(snapshot, sources, embedder, asked.size)},
    )[key]
    _, rows = faiss.deserialize_index(np.frombuffer(saved, np.uint8)).search(asked, NEIGHBOURS)
    return reciprocal_ranks(paths[row] for row in rows[0] if row >= 0)


def _build_index(
    snapshot: Snapshot, sources: Sequence[Document], embedder: Embedder, dimensions: int
) -> tuple[list[str], bytes]:
    """The path of each row, and the serialised index."""
    found = {
        _digest(passage): (path, passage)
        for path, text in read_texts(snapshot.git, sources).items()
        for passage in passages(path, text)
    }

    def embed(keys: list[str]) -> dict[str, bytes]:
        snapshot.store.report(Progress("locate", f"Embedding {count(len(keys), 'passage')}"))
        return {key: embedder.embed(found[key][1]) for key in keys}

    vectors = snapshot.store.get(f"vectors-{embedder.identity}", list(found), embed)
    index = faiss.IndexFlatIP(dimensions)
    index.add(np.frombuffer(b"".join(vectors.values()), np.float32).reshape(-1, dimensions))
    return [path for path, _ in found.values()], faiss.serialize_index(index).tobytes()


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]
