"""Files and jobs: data sets, shards, training, scoring."""
