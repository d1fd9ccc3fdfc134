.PHONY: check

check:
	narya -no-reformat -source-only src/everything.ny
