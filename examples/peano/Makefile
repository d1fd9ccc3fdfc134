.PHONY: check

check:
	agda src/Everything.agda
