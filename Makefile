ROADTEST := target/debug/roadtest

.PHONY: demo test interop bench lint docs build packages

# Drives the bundled sample product.
demo: build
	$(ROADTEST) demo

test: packages
	cargo test --locked

# Tests against other people's software. Each installer fetches pinned versions, once.
interop: packages
	set -e; for install in tests/interop/*/install; do echo "$$install"; "$$install" >/dev/null; done
	cargo test --locked --test cli -- --ignored

lint:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings

# Measures the release build beside other tools. Needs Node.js 22 and Python.
bench: packages
	cargo bench --locked --bench speed

# Writes the docs that are generated from the code.
docs: build
	$(ROADTEST) explain --markdown > docs/criteria.md
	for name in drive scenario report; do $(ROADTEST) schema $$name > docs/schemas/$$name.json; done

build: packages
	cargo build --locked

packages:
	@scripts/ensure-packages
