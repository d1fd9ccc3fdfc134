"""From a module's text, and the links that Agda found in it, to its declarations."""
