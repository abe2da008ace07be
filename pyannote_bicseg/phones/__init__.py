"""Phone boundaries, on arrays: the default method in `learned`, the paper's in `sequential`."""
