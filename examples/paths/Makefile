.PHONY: check

check:
	narya -no-reformat src/everything.ny
