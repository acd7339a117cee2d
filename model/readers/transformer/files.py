"""Finding a Hugging Face model's files, and saying what is wrong with them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub
from huggingface_hub import constants
from safetensors import SafetensorError

from nsqa.errors import NsqaError

_WEIGHTS = "model*.safetensors"
_SMALL_FILES = ["*.json", "*.txt", "*.model"]
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")


def model_folder(name: str | Path) -> Path:
    """A model that is all here is used as it is: asking the hub is slow, and slower offline."""
    if Path(name).is_dir():
        return Path(name)
    if (held := _downloaded(str(name))) and _is_whole(held):
        return held
    for patterns in (_SMALL_FILES, _WEIGHTS):  # the weights come last, and so mark it as whole
        folder = Path(
            huggingface_hub.snapshot_download(
                str(name), allow_patterns=patterns, ignore_patterns="*/*"
            )
        )
    if not any(folder.glob(_WEIGHTS)):
        raise ValueError("It has no safetensors weights.")
    return folder


def _downloaded(name: str) -> Path | None:
    """By the cache's documented layout. The hub's own look-up imports an HTTP client first."""
    model = Path(constants.HF_HUB_CACHE, "--".join(["models", *name.split("/")]))
    revision = model / "refs/main"
    return model / "snapshots" / revision.read_text().strip() if revision.is_file() else None


def _is_whole(folder: Path) -> bool:
    weights = [path.stem for path in folder.glob(_WEIGHTS)]  # model, or model-00001-of-00002
    has_weights = "model" in weights or any(w.endswith(f"-of-{len(weights):05}") for w in weights)
    has_vocabulary = any(any(folder.glob(pattern)) for pattern in _VOCABULARIES)
    return has_weights and has_vocabulary and (folder / "config.json").is_file()


@contextmanager
def explained(name: str | Path) -> Iterator[None]:
    """Turn a failure to load a model into advice."""
    try:
        yield
    except SafetensorError as error:
        raise NsqaError(
            f"The weights of {name} are damaged ({error}). Copy them again, or run "
            f"`hf download {name} --force-download`."
        ) from None
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise NsqaError(
            f"Cannot load the model {name}: {cause} Name a Hugging Face model or its folder, "
            "with safetensors weights, and check the network."
        ) from None
