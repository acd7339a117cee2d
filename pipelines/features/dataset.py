"""Shards as a torch dataset, for other people's models."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import distributed
from torch.utils.data import IterableDataset, get_worker_info

from nsqa.kg.relations import RELATIONS
from nsqa.pipelines.features.shards import Shards, examples


class ShardDataset(IterableDataset[dict[str, Any]]):
    """A split's rows in order. Loader workers and distributed processes each take a share."""

    def __init__(self, folder: Path | str, variant: int = 0) -> None:
        self.shards, self.variant = Shards(Path(folder)), variant
        is_shared = distributed.is_initialized()
        self.rank = distributed.get_rank() if is_shared else 0
        self.world = distributed.get_world_size() if is_shared else 1

    def __iter__(self) -> Iterator[dict[str, Any]]:
        worker = get_worker_info()
        number, workers = (worker.id, worker.num_workers) if worker else (0, 1)
        own = islice(
            self.shards.groups(), number * self.world + self.rank, None, workers * self.world
        )
        for place in own:
            for row in examples(self.shards.read(*place, self.variant)):
                where = torch.tensor(
                    np.stack((row.link_relation, row.link_context, row.link_question))
                )
                shape = (len(RELATIONS), len(row.context_tokens), len(row.question_tokens))
                weights = torch.tensor(row.link_weight)
                yield {
                    "id": row.id,
                    "context": row.context,
                    "question": row.question,
                    "context_tokens": row.context_tokens.tolist(),
                    "question_tokens": row.question_tokens.tolist(),
                    "answers": row.answers,
                    "links": torch.sparse_coo_tensor(where, weights, shape, check_invariants=True),
                }
