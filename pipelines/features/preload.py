"""What every worker needs. Their fork server imports this, so it is loaded once for all."""

import gc

from nsqa.pipelines.startup import GC_THRESHOLD, without_pandas

gc.set_threshold(GC_THRESHOLD)
with without_pandas():
    import nsqa.pipelines.features.rows
    import nsqa.pipelines.features.workers  # noqa: F401
    from nsqa.kg.text.affixes import rules
    from nsqa.kg.text.normalise import dictionary

rules()
dictionary()
gc.freeze()
