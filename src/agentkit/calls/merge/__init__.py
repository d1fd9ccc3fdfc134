"""Merging several logs of one session into one run, with each call counted once."""
