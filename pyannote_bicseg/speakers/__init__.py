"""Who spoke when, on arrays: the default system in `learned`, the paper's in `sequential`."""
