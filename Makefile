CRUCIBLE := $(or $(CARGO_TARGET_DIR),target)/release/crucible

.PHONY: run build test test-heavy bench verify-mutators setup

run: setup
	$(MAKE) build
	$(CRUCIBLE) fuzz llama/model --time 1m

build:
	cargo build --release --locked

test:
	scripts/setup test
	scripts/libraries
	scripts/lint
	$(MAKE) build
	cargo test --release --locked --no-fail-fast
	@# The parsers once more, with overflow checks.
	cargo test --locked -p crucible-formats --lib --test properties --test gguf

# The harnesses whose runtimes take too long to build for `make test`.
test-heavy:
	scripts/setup heavy
	$(MAKE) build
	cargo test --release --locked --test catalogue --test ci_recipes --test ggml_seeds --test rpc --test rpc_ownership --test guides --test value_run -- --ignored

bench: setup
	$(MAKE) build
	scripts/bench

verify-mutators: setup
	$(MAKE) build
	$(CRUCIBLE) harness build llama/gguf --engine libfuzzer
	$(CRUCIBLE) verify-mutators

setup:
	scripts/setup
