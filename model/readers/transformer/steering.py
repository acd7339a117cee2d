"""Rules in the attention of a Hugging Face encoder: every layer and head gets them."""

from collections.abc import Callable
from typing import Any

from torch import Tensor, nn
from torch.nn import functional as F

from nsqa.errors import NsqaError
from nsqa.model.logic.layer import RuleLayer
from nsqa.model.readers.batch import MASKED


def steered_attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    scaling: float,
    steer: Callable[[Tensor], Tensor],
    dropout: float = 0.0,
    **_: Any,
) -> tuple[Tensor, Tensor]:
    """The mixed values [B, P, heads, size] and the weights, in the form that transformers calls."""
    scores = (query * scaling) @ key.mT  # [B, heads, P, P]
    if attention_mask is not None:
        scores = scores + attention_mask
    weights = F.dropout(steer(scores).softmax(-1), dropout, module.training)
    return (weights.to(value.dtype) @ value).transpose(1, 2).contiguous(), weights


def steered_implementation() -> str:
    """The name by which transformers knows that attention."""
    from transformers import AttentionInterface, AttentionMaskInterface
    from transformers.masking_utils import eager_mask

    AttentionInterface.register(name := "nsqa_steered", steered_attention)
    AttentionMaskInterface.register(name, eager_mask)
    return name


def steering(
    rules: RuleLayer, links: Tensor, in_context: Tensor, in_question: Tensor
) -> Callable[[Tensor], Tensor]:
    """What steers scores [B, heads, P, P]. The question lies within the first N pieces.

    `links` is [relations, B, P, N]; the masks are `in_context` [B, P] and `in_question` [B, N].
    """
    pairs = (in_context[:, :, None] & in_question[:, None])[:, None]  # [B, 1, P, N]
    width, rest = in_question.size(1), in_context.size(1) - in_question.size(1)

    def steer(scores: Tensor) -> Tensor:
        to_question = scores[..., :width].masked_fill(~in_question[:, None, None], MASKED)
        biases = rules.biases(to_question, links[:, :, None])
        forward, backward = (F.pad(bias * pairs, (0, rest)) for bias in biases)
        return scores + (forward + backward.mT).to(scores.dtype)

    return steer


def attach_rules(model: Any, rules: RuleLayer) -> None:
    """Steer a model in place. It then also takes `links`, `in_context` and `in_question`."""
    if not getattr(model, "_supports_attention_backend", False):
        raise NsqaError(f"Rules cannot reach the attention of a {type(model).__name__}.")
    model.set_attn_implementation(steered_implementation())

    def hand_over(module: nn.Module, arguments: Any, named: dict[str, Any]) -> Any:
        if "links" not in named:
            raise NsqaError(
                "A steered model needs the links of PieceCollator. With Hugging Face's Trainer, "
                "set remove_unused_columns=False."
            )
        named.pop("rows", None)
        links, *masks = (named.pop(name) for name in ("links", "in_context", "in_question"))
        return arguments, named | {"steer": steering(rules, links.transpose(0, 1), *masks)}

    if earlier := getattr(model, "_nsqa_steering", None):
        earlier.remove()
    model._nsqa_steering = model.register_forward_pre_hook(hand_over, with_kwargs=True)
