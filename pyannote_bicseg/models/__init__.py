"""Gaussians, mixtures, HMMs and convolutions, with nothing that belongs to one system."""
