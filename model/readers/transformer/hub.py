"""Finding a Hugging Face model's files, and loading them without running any of its code."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import transformers
from huggingface_hub import snapshot_download, try_to_load_from_cache
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModelForQuestionAnswering, AutoTokenizer

from nsqa.errors import NsqaError

_WEIGHTS = "model*.safetensors"
_SMALL_FILES = ["*.json", "*.txt", "*.model"]
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")


class Encoder(NamedTuple):
    """A model with a head for answers, which is new unless it `can_answer`, and its tokeniser."""

    model: Any
    tokenizer: Any
    can_answer: bool


def load_encoder(name: str | Path, attention: str | None, with_weights: bool = True) -> Encoder:
    """A model from the hub or a folder, with that implementation of attention or its own."""
    with _explained(name):
        # Given a folder, transformers never asks the hub: not for news, nor to convert weights.
        folder = Path(name) if Path(name).is_dir() else _hub_folder(str(name))
        options: dict[str, Any] = {"trust_remote_code": False, "attn_implementation": attention}
        if with_weights:
            model, report = AutoModelForQuestionAnswering.from_pretrained(
                folder, use_safetensors=True, output_loading_info=True, **options
            )
        else:
            config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
            model, report = AutoModelForQuestionAnswering.from_config(config, **options), {}
        tokenizer = _tokenizer(folder)
    can_answer = not any("qa_outputs" in key for key in report.get("missing_keys", ()))
    return Encoder(model.float(), tokenizer, can_answer)


def load_tokenizer(name: str) -> Any:
    """A model's tokeniser alone, from the hub or a folder."""
    with _explained(name):
        return _tokenizer(name)


def _tokenizer(source: str | Path) -> Any:
    tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    if len(tokenizer) <= len(tokenizer.all_special_tokens):  # what it makes of missing files
        raise ValueError("Its tokeniser's vocabulary is missing.")
    return tokenizer


def _hub_folder(name: str) -> Path:
    """A model that is all here is used as it is: asking the hub is slow, and slower offline."""
    config = try_to_load_from_cache(name, "config.json")
    if isinstance(config, str) and _is_whole(folder := Path(config).parent):
        return folder
    for patterns in (_SMALL_FILES, _WEIGHTS):  # the weights come last, and so mark it as whole
        folder = Path(snapshot_download(name, allow_patterns=patterns, ignore_patterns="*/*"))
    if not any(folder.glob(_WEIGHTS)):
        raise ValueError("It has no safetensors weights.")
    return folder


def _is_whole(folder: Path) -> bool:
    weights = [path.stem for path in folder.glob(_WEIGHTS)]  # model, or model-00001-of-00002
    has_weights = "model" in weights or any(w.endswith(f"-of-{len(weights):05}") for w in weights)
    return has_weights and any(any(folder.glob(pattern)) for pattern in _VOCABULARIES)


@contextmanager
def _explained(name: str | Path) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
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
