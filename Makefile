ROADTEST := target/debug/roadtest

.PHONY: demo test interop peers fuzz bench bench-hosted harder lint docs snapshots build packages

# Drives the bundled sample product.
demo: build
	$(ROADTEST) demo

# A drive spends much of its time waiting, so more tests run than there are cores.
test: export RUST_TEST_THREADS ?= $(shell expr 2 \* $$(getconf _NPROCESSORS_ONLN))
test: packages
	cargo test --locked

# Tests against other people's software. Each installer fetches pinned versions, once.
interop: peers
	cargo test --locked --test cli -- --ignored

peers: packages
	set -e; for install in tests/interop/*/install; do echo "$$install"; "$$install" >/dev/null; done

# Drives the six products that are hardest to get into, with the check scripts in SHARED.
# One label wants a pass for API-05, but that product answers an update of an instance with `{}`.
SHARED := ../shared
harder: build
	$(SHARED)/tools/check-products harder --bin $(ROADTEST) --dispute flowfuse:API-05

lint:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings

# Measures the release build beside other tools. Needs Node.js 22 and Python.
bench: packages
	cargo bench --locked --bench speed

# Times a whole drive of the sample product behind nginx, at 80 ms.
bench-hosted: peers
	cargo test --locked --test cli -- --ignored --nocapture interop::hosted

# Fuzzes each family of readers, starting from the seeds of the property tests. Needs cargo-fuzz.
FUZZ_SECONDS := 60
fuzz:
	set -e; for family in $$(cargo fuzz list); do \
	  mkdir -p fuzz/corpus/$$family; \
	  cargo fuzz run --sanitizer none $$family fuzz/corpus/$$family tests/fixtures/seeds/$$family \
	    -- -max_total_time=$(FUZZ_SECONDS) -timeout=10; \
	done

# Writes the docs that are generated from the code.
docs: build
	$(ROADTEST) explain --markdown > docs/criteria.md
	for name in drive scenario report; do $(ROADTEST) schema $$name > docs/schemas/$$name.json; done

# Pins the verdicts on the stored traces anew. ADD_TRACE=RUN_FOLDER first stores that run's trace.
snapshots:
	UPDATE_SNAPSHOTS=1 cargo test --locked --test cli grading::snapshots

build: packages
	cargo build --locked

packages:
	@scripts/ensure-packages
