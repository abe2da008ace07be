"""Offline HTML pages, with one player and timeline: `view` for a recording, `report` for scores."""
