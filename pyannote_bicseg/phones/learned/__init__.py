"""The default phone segmenter: a network draws curves, and `decoding` finds their peaks."""
