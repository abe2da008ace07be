"""The speaker paper's methods and baselines, all on MFCCs. Start at `diarize`."""
