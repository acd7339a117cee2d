"""The weights that training changes, which are all that a run stores."""

from collections.abc import Mapping

from torch import Tensor, nn


def trained_weights(network: nn.Module) -> dict[str, Tensor]:
    """The network's state without its frozen parameters."""
    parameters = network.named_parameters(remove_duplicate=False)
    frozen = {name for name, parameter in parameters if not parameter.requires_grad}
    return {name: value for name, value in network.state_dict().items() if name not in frozen}


def load_weights(network: nn.Module, weights: Mapping[str, Tensor]) -> None:
    """Load what `trained_weights` gave. Other names or shapes raise a RuntimeError."""
    if weights.keys() != trained_weights(network).keys():
        raise RuntimeError("The weights are of another network.")
    network.load_state_dict(weights, strict=False)
