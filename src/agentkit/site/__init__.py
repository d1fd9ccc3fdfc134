"""The evidence site: pages, links and publishing."""
