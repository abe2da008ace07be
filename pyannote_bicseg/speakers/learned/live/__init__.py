"""The default diarizer on audio that is still arriving. Start at `diarize`."""
