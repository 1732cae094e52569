BUILT := $(or $(CARGO_TARGET_DIR),target)/release

.PHONY: run build dist test gates test-heavy bench verify-mutators setup libraries

run: setup
	$(MAKE) build
	$(BUILT)/crucible fuzz llama/model --time 1m

build:
	MAKEFLAGS= cargo build --release --locked

dist:
	scripts/dist

# Lints and tests are gate 10.
test: gates

gates:
	scripts/setup test
	$(MAKE) -j2 libraries build
	$(BUILT)/xtask gates

# What takes too long for `make test`, or needs root: large runtimes, installing, Slurm and S3.
test-heavy:
	scripts/setup heavy
	$(MAKE) build
	cargo test --release --locked --test commands -- --ignored

bench: setup
	$(MAKE) build
	scripts/bench

verify-mutators: setup
	$(MAKE) build
	$(BUILT)/crucible harness build llama/gguf --engine libfuzzer
	$(BUILT)/crucible verify-mutators

setup:
	scripts/setup

libraries:
	scripts/libraries
