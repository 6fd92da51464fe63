# Paths here are relative, so the checkout may be anywhere, also under a name with a space.

SETUP   := kernel-setup/setup.sh
PYTHON  := kernel-setup/python.sh
EXPLORER = go run -buildvcs=false -ldflags='-s -w' ./explorer
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LDFLAGS  = -X main.version=$(VERSION)
RELEASE  = varpath-$(VERSION)-$(shell go env GOOS)-$(shell go env GOARCH)

.PHONY: help lab lab-explorer setup kernel test race lint build notebooks settings released screenshots explorer site figures bench diffusers dist handout install-kernel uninstall-kernel
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-17s %s\n", $$1, $$2 }' Makefile

lab: kernel ## Set everything up and open JupyterLab (ARGS="--no-browser" goes to the server)
	@$(MAKE) --silent lab-explorer & kernel-setup/lab.sh $(ARGS)

# JupyterLab serves this copy, and opens without waiting for it.
lab-explorer:
	@$(EXPLORER) bin/static/explorer

setup: kernel build ## Set everything up, and replace an XLA plugin or ONNX Runtime that does not load
	@bin/varpath setup

kernel:
	@$(SETUP) jupyter kernel xla onnx warm

install-kernel: kernel ## Register the kernel in your own Jupyter, for VS Code or a hub
	@kernel-setup/install-kernel.sh

uninstall-kernel: ## Remove it again
	@kernel-setup/install-kernel.sh --remove

test: kernel ## Run the tests, on XLA unless GOMLX_BACKEND is set
	VARPATH_REQUIRE_XLA=$(if $(GOMLX_BACKEND),,1) go test -count=1 -timeout 25m ./...
	@go test -count=1 -v -run '^TestBrowserIsInstalled$$' ./kernel-setup/e2e | sed -n 's/.*\(SKIPPED.*\)/\1/p'

race: ## Run the tests of what is concurrent under the race detector
	@$(SETUP) xla onnx
	go test -race -short -timeout 20m ./lib/baseline ./lib/show ./internal/engine ./internal/store ./internal/onnx
	go test -race -short -timeout 20m ./lib/chain -run 'ItsIndicesAlone|CommonOrIndependent|FollowAlgorithms|ALinearError|MeasuresStepError|MatchesReference|MatrixPaths'
	go test -race -timeout 20m ./lib/regress ./internal/verdict ./internal/denoise -run 'InterruptedFit|BlamedOnce|NetworksOwnSamples'

lint: ## Run gofmt, go vet, golangci-lint, shellcheck, ruff, mypy, tsc and Biome
	@kernel-setup/lint.sh

build: ## Write bin/varpath
	@$(SETUP)
	go build -ldflags '$(LDFLAGS)' -o bin/varpath ./cmd/varpath

notebooks: kernel ## Execute the notebooks headless (NB="01 05" picks some, SAVE=1 saves the outputs)
	@$(PYTHON) kernel-setup/run_notebooks.py $(if $(filter-out 0,$(SAVE)),--save) $(foreach prefix,$(or $(NB),[0-9]),notebooks/$(prefix)*.ipynb)

settings: kernel ## Apply the manual's settings lines to every notebook, and check the figures' words (NB picks some)
	go test ./kernel-setup/cells -count=1 -timeout 2h -run SettingsLine -notebooks '$(or $(NB),all)'

released: kernel ## Run the last release's notebooks on today's library
	go test ./kernel-setup/cells -count=1 -timeout 1h -run ReleasesNotebooks -release 8a52924

screenshots: kernel ## Photograph the saved notebooks in JupyterLab, into screenshots/ (NB picks some)
	go test ./kernel-setup/e2e -count=1 -v -run '^TestScreenshots$$' -screenshots ../../screenshots -prefixes '$(NB)'

explorer: ## Write the explorer to site/explorer/, which any browser can open
	@$(SETUP)
	@$(EXPLORER) site/explorer

site: explorer ## Export the saved notebooks, the manual and the explorer to site/, as static HTML
	@$(SETUP) jupyter kernel
	@$(PYTHON) kernel-setup/export_site.py notebooks site

handout: ## Write the notebooks without their solutions to handout/
	@$(SETUP) jupyter kernel
	@$(PYTHON) kernel-setup/handout.py notebooks handout

figures: build ## Draw every figure and table into figures/
	@$(SETUP) xla
	bin/varpath figures

bench: ## Time the library against the Python reference
	@$(SETUP) xla
	env=$$($(SETUP) env bench/environment.yml) && go run ./bench -python "$$env/bin/python" $(ARGS)

diffusers: build ## Train models in PyTorch, and hold inspect to their moments and speed (ARGS=reference remakes the tests' table)
	@$(SETUP) onnx
	env=$$($(SETUP) env bench/diffusers/environment.yml) && "$$env/bin/python" bench/diffusers/main.py $(or $(ARGS),moments card speed)

dist: ## Write a release archive for this platform to dist/
	@$(SETUP)
	rm -rf 'dist/$(RELEASE)'
	go build -trimpath -ldflags '-s -w $(LDFLAGS)' -o 'dist/$(RELEASE)/varpath' ./cmd/varpath
	cp -R $(wildcard README.md LICENSE* docs figures) 'dist/$(RELEASE)/'
	tar -C dist -czf 'dist/$(RELEASE).tar.gz.part' '$(RELEASE)'
	mv 'dist/$(RELEASE).tar.gz.part' 'dist/$(RELEASE).tar.gz'
	rm -rf 'dist/$(RELEASE)'
