"""What agentkit knows about each proof checker. `registry` lists them."""
