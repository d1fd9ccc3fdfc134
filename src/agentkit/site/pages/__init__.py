"""One module for each kind of page. Each works out the values, and a template lays them out."""
