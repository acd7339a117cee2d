import json
import shutil
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import platformdirs
import pytest
from click.testing import CliRunner
from helpers import SHARED, TINY
from hypothesis import settings

from nsqa.cli import cli
from nsqa.pipelines.demo import prepare_sample
from nsqa.pipelines.readers import choice
from nsqa.pipelines.training.train import train
from nsqa.pipelines.workspace.paths import Workspace

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


class Commands:
    """Runs `nsqa` in one workspace."""

    def __init__(self, home):
        self.home, self.workspace = home, Workspace(home)

    def run(self, *arguments, input=None):
        words = ["--home", str(self.home), *map(str, arguments)]
        return CliRunner().invoke(cli, words, input=input, catch_exceptions=False)

    def __call__(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result.exit_code == 0, result.output
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def fails(self, *arguments):
        result = self.run(*arguments)
        assert result.exit_code != 0, result.output
        assert not result.stdout
        return result.stderr

    def train(self, *arguments):
        return self.json("train", *TINY, *arguments)


@pytest.fixture(autouse=True)
def no_downloads_or_user_cache(tmp_path, monkeypatch):
    """The default run answers, since no pretrained model is found."""
    monkeypatch.setattr(choice, "DEFAULTS", [str(tmp_path / "no/such/model")])
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "user-cache")
    monkeypatch.delenv("NSQA_HOME", raising=False)


@pytest.fixture
def in_32_bits(monkeypatch):
    """As on a CPU without bfloat16, for tests that compare a transformer's digits."""
    monkeypatch.setattr("torch.cpu._is_avx512_bf16_supported", lambda: False)


@pytest.fixture
def nsqa(tmp_path):
    return Commands(tmp_path / "home")


@pytest.fixture(scope="session")
def sample_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("sample")
    prepare_sample(Workspace(home))
    return home


@pytest.fixture(scope="session")
def trained_home(sample_home, tmp_path_factory):
    home = shutil.copytree(sample_home, tmp_path_factory.mktemp("trained") / "home")
    train(Workspace(home), {"epochs": 14, "batch_size": 8, "hidden": 32, "decoys": 0.0})
    return home


@pytest.fixture
def sample(sample_home, tmp_path):
    """A workspace with the sample's graph and shards."""
    return Commands(shutil.copytree(sample_home, tmp_path / "sample"))


@pytest.fixture
def trained(trained_home, tmp_path):
    return Commands(shutil.copytree(trained_home, tmp_path / "trained"))


@pytest.fixture
def shared():
    if not SHARED.exists():
        pytest.skip("needs the real data in ../shared")
    return SHARED


@pytest.fixture
def mirror(monkeypatch):
    """A local server of `.files`, with ranges. It breaks off each reply after `.cut` bytes."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if (content := server.files.get(self.path[1:])) is None:
                return self.send_error(404)
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            tag = f'"{zlib.crc32(content)}"'
            start *= self.headers.get("If-Range", tag) == tag
            server.starts.append(start)
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(content) - start))
            self.send_header("ETag", tag)
            self.end_headers()
            return self.wfile.write(content[start:][: server.cut])

        def log_message(self, *_):
            server.requests.append(self.path)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.requests, server.starts, server.cut = {}, [], [], None
    monkeypatch.setenv("NSQA_MIRROR", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """An untrained extractive model whose word pieces are single letters."""
    transformers = pytest.importorskip("transformers")
    import torch

    folder = tmp_path_factory.mktemp("bert")
    letters = list("abcdefghijklmnopqrstuvwxyz0123456789.,?")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    vocab = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocab, model_max_length=256).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.BertConfig(vocab_size=len(vocab), num_hidden_layers=2, **sizes)
    torch.manual_seed(0)
    transformers.BertForQuestionAnswering(config).save_pretrained(folder)
    return folder
