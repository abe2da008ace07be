"""The default speaker methods. Start at `diarize`."""
