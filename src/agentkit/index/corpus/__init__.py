"""The project's declarations as a corpus, in agda-strux's layout."""
