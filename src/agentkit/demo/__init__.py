"""`agentkit demo`: the whole loop, driven through the real command line."""
