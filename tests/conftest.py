import json
import os
import signal
from pathlib import Path

import pytest
import torch
from hypothesis import settings

from aal.cli.main import main
from tests import shortcuts
from tests.forked import Server

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(scope="session", autouse=True)
def scratch_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AAL_CACHE", str(tmp_path_factory.mktemp("cache")))
        own = tmp_path_factory.getbasetemp()
        patch.setenv(shortcuts.FOLDER, str((own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "composed"))
        patch.setenv("OMP_NUM_THREADS", "1")
        if os.environ.get("AAL_DATA"):
            patch.setenv("AAL_DATA", str(Path(os.environ["AAL_DATA"]).resolve()))
        yield


@pytest.fixture(scope="session")
def real_data(scratch_cache):
    """Return a function that finds a file in AAL_DATA. Without the file a test is skipped, but in CI it fails."""

    def find(name):
        path = Path(os.environ.get("AAL_DATA", "")) / name
        if not path.is_file():
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name} in the folder that AAL_DATA names")
        return path

    return find


@pytest.fixture
def default_encoder(monkeypatch):
    monkeypatch.setenv(shortcuts.ENCODER, "yes")


@pytest.fixture
def on_disk(monkeypatch):
    """Treat a few rows as a million are treated."""
    for name, value in {"MOST_VALUES": 3, "BLOCK_SIZE": 200, "BATCH_VALUES": 7}.items():
        monkeypatch.setattr(f"aal.utils.spool.{name}", value)


@pytest.fixture(params=["in_memory", "on_disk"])
def either_size(request):
    if request.param == "on_disk":
        request.getfixturevalue("on_disk")


@pytest.fixture
def inspected(tmp_path, capsys):
    """Return a function that gives the texts and the labels that aal inspect finds in a file, and its notes."""

    def inspect(name, content, *options):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        status = main(["inspect", str(tmp_path / name), "--json", *options])
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return *json.loads(printed.out).values(), printed.err

    return inspect


@pytest.fixture
def serve(tmp_path):
    servers = []
    yield lambda *arguments, **options: servers.append(Server(tmp_path, *arguments, **options)) or servers[-1]
    for server in servers:
        server.stop(signal.SIGKILL)


@pytest.fixture(scope="session")
def static_encoder(tmp_path_factory):
    """Return a function that saves a model of word vectors. Words that start with one of `topics` lie together."""
    import numpy as np
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import Tokenizer, models, pre_tokenizers

    def save(texts, topics=(), seed=0, **options):
        words, rng = ["?", *sorted({word for text in texts for word in text.split()})], np.random.default_rng(seed)
        tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "?"))
        tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        vectors = rng.normal(size=(len(words), 32))
        for topic in topics:
            vectors[[word.startswith(topic) for word in words]] += rng.normal(size=32)
        module = StaticEmbedding(tokenizer, vectors.astype(np.float32))
        folder = tmp_path_factory.mktemp("encoder")
        SentenceTransformer(modules=[module], device="cpu", **options).save(str(folder), create_model_card=False)
        return folder

    return save


@pytest.fixture(scope="session")
def image_model(tmp_path_factory):
    """Return the settings for a tiny image model with random weights, which tells colours apart."""
    from transformers import ViTConfig, ViTImageProcessorPil, ViTModel

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    folder = tmp_path_factory.mktemp("image_model")
    ViTModel(ViTConfig(image_size=16, patch_size=8, initializer_range=0.2, **sizes)).save_pretrained(folder)
    ViTImageProcessorPil().save_pretrained(folder)
    return [f"features.name={folder}", "features.pixels=16"]
