# PACKS limits `make packs` to the named packs. TESTFLAGS goes to `go test`.
PACKS ?=
TESTFLAGS ?=

# What `make dist` builds, and where.
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
FORMATS := tar.gz deb
DIST := dist

LINKS := ansible ansible-playbook ansible-inventory ansible-vault ansible-doc ansible-galaxy ansible-config

# Without cgo and paths, so that the tool and the binary share their compiled packages.
BUILDPACKS := CGO_ENABLED=0 go run -trimpath ./plugins/internal/buildpacks
BUILDEXECUTORS := CGO_ENABLED=0 go run -trimpath ./host/internal/executor/build

.PHONY: build dist packs executors stale-packs docs test test-lab test-servers test-long bench differ lint vet lint-page lint-python lint-scripts lint-sdks python

build: stale-packs
	CGO_ENABLED=0 go build -trimpath -o bin/wasible ./host/cmd/wasible
	@for link in $(LINKS); do ln -sf wasible bin/$$link; done

# Without cgo, so that the tool and this machine's binary share their compiled packages.
dist: stale-packs
	CGO_ENABLED=0 go run -trimpath ./host/internal/dist -out "$(DIST)" -formats "$(FORMATS)" -links "$(LINKS)" $(PLATFORMS)

packs:
	$(BUILDPACKS) $(PACKS)

executors:
	$(BUILDEXECUTORS)

# Takes five minutes, and needs curl, patch and micromamba. CI only checks that the result goes with the recipe.
python:
	plugins/python/recipe/build.sh "$${XDG_CACHE_HOME:-$$HOME/.cache}/wasible-python-build" plugins/python/built

# Rebuilds only the packs and executors whose source has changed, so a fresh clone builds none.
stale-packs:
	@$(BUILDPACKS) -stale
	@$(BUILDEXECUTORS) -stale

# The module reference comes from the manifests in the packs.
docs: stale-packs
	go run ./host/internal/plugindoc/reference docs/modules.md

# -count=1: Go's test cache cannot see the programs and guests that tests build.
test: stale-packs
	go test -count=1 -timeout 20m $(TESTFLAGS) ./...

# Runs the packages that have lab tests, one at a time because they share hosts.
test-lab: stale-packs
	test/lab/with-lab go test -count=1 -timeout 20m -p 1 -tags lab $(TESTFLAGS) \
		$$(grep -rlE --include='*_test.go' '^//go:build (.* )?lab\b' . | xargs -n1 dirname | sort -u)

# Against real PostgreSQL, MariaDB and dockerd. CONTRIBUTING.md says what it needs.
test-servers: stale-packs
	go test -count=1 -timeout 20m -tags servers $(TESTFLAGS) ./host/internal/python -run BesideTheReal
	LAB_SERVERS=1 test/lab/with-lab go test -count=1 -timeout 40m -tags lab $(TESTFLAGS) ./test/conformance -run Remote

# The fault and scale tests at full size, on 200 hosts, after 100,000 random sequences against the gate.
test-long: stale-packs
	go test -count=1 -timeout 60m $(TESTFLAGS) ./host/internal/sandbox -run PlayOnALocalTarget -long
	LAB_UP="200 --light" test/lab/with-lab go test -count=1 -timeout 60m -tags lab $(TESTFLAGS) ./test/scale -long

# BENCHFLAGS chooses rows and runs, such as "-rows ping,logic -runs 1". See docs/performance.md.
bench: build
	go run ./test/bench $(BENCHFLAGS)

# Needs ANSIBLE_BIN. DIFFERFLAGS chooses the pairs, such as "-seed 7 -modules file,copy". See test/differ/README.md.
differ: build
	CGO_ENABLED=0 go run -trimpath ./test/differ $(DIFFERFLAGS)

lint:
	golangci-lint run ./...

# The linter sees neither the lab's tests nor the guests as they are built.
vet:
	go vet -tags lab ./...
	GOOS=wasip1 GOARCH=wasm go vet ./sdk/... ./plugins/packs/... ./plugins/modules/... ./plugins/filters/...

lint-scripts:
	shellcheck .ci/run test/lab/lab test/lab/with-lab $(addprefix plugins/python/recipe/,build.sh digests.sh wasi-cc config.site)
	ruff check test/differ
	mypy --strict test/differ/host.py

lint-python:
	cd plugins/python && ruff check . && ruff format --check -q . && mypy lib recipe

# The types in the script of the HTML report.
lint-page:
	tsc --checkJs --noEmit -p host/internal/htmlreport/assets

# cargo-clippy is called by name, as "cargo clippy" would prefer a copy in ~/.cargo.
# asc checks only code that is used, so it gets a file that uses the rest.
lint-sdks:
	cd sdk/rust && cargo-clippy clippy --quiet --target wasm32-unknown-unknown -- -D warnings
	out=$$(mktemp -d) && trap 'rm -r "$$out"' EXIT && for file in sdk/c/*.c; do \
		zig cc -target wasm32-wasi -std=c11 -Wall -Wextra -Werror -c -o "$$out/lint.o" $$file || exit; done
	asc sdk/assemblyscript/test/uses.ts --noEmit
