# docs/development.md describes each target.
NODES ?= 1
CLUSTER ?= local
STACK ?= current
SEED ?= 1
MINUTES ?= 20

MVN := ./mvnw --batch-mode --no-transfer-progress
JAVA := $(if $(JAVA_HOME),$(JAVA_HOME)/bin/)java
TOOL_JAR := devtool/target/devtool.jar
TOOL := $(JAVA) -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -jar $(TOOL_JAR)
E2E = $(MVN) -Dquick --projects e2e --also-make verify -Dtest=$(or $(UNIT),none) -Dsurefire.failIfNoSpecifiedTests=false \
	-Dsandglass.cluster='$(CLUSTER)' -Dsandglass.stack='$(STACK)'
FIGURES := e2e/target/bench/results.txt
BUILT := devtool/target/built
# Folders are listed too, because their time tells of a deleted file.
SOURCES := pom.xml $(wildcard */pom.xml operator/*/pom.xml) $(shell find operator/*/src/main devtool/src/main -type d -o -type f | sed 's/[ $$]/?/g')
SCRIPTS = .ci/run $(shell find . -name '*.sh' -not -path '*/target/*' -not -path './.*')
PYTHON = python=$$($(TOOL) python) && cd operator/python && "$$python" -m
PYTHON_E2E := ../../e2e/src/test/python
RUFF := --config pyproject.toml src tests $(PYTHON_E2E)
OLD_STACK_TAGS := old-stack | old-stack-only
NEEDS := build $(if $(filter local up,$(CLUSTER)),cluster)

.PHONY: help demo up down load reload build image dist format lint test-python test test-all test-vm e2e bench soak pin cluster-needs verify verify-old-stack
.NOTPARALLEL:
.SILENT:

help: ## List the targets
	sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' $(MAKEFILE_LIST)

demo: cluster-needs build ## Show a Sandbox's clock on a cluster that is removed afterwards
	$(TOOL) demo

up: cluster-needs build ## Start a cluster with the chart installed (NODES=2 for two nodes, BARE=1 for no chart, STACK=old)
	$(TOOL) up --nodes='$(NODES)' --stack='$(STACK)' $(if $(BARE),--bare)

down: ## Remove that cluster
	test -e $(TOOL_JAR) || $(MAKE) --no-print-directory build
	$(TOOL) down

load: build ## Import IMAGE=file.tar into every node
	$(TOOL) load '$(IMAGE)'

reload: build ## Rebuild, and roll the image and the chart out to the running cluster
	$(TOOL) reload

build: $(BUILT) ## Build the jars, without checks or tests

image: build ## Write the image to e2e/target/sandglass.tar, without Docker
	$(TOOL) image e2e/target/sandglass.tar

dist: build ## Package the chart, the command and the clients in target/dist
	scripts/bootstrap.sh python
	$(TOOL) dist

pin: build ## After an edit of a version in pins.txt, fill in its digest and build it
	$(TOOL) pin

format: ## Format the Java and Python sources
	scripts/bootstrap.sh build python
	$(MVN) --quiet spotless:apply
	test -e $(TOOL_JAR) || $(MAKE) --no-print-directory build
	$(PYTHON) ruff check --quiet --select=I --fix $(RUFF)
	$(PYTHON) ruff format --quiet $(RUFF)

lint: build ## Run shellcheck, helm lint, Ruff and mypy
	scripts/bootstrap.sh lint python
	shellcheck $(SCRIPTS)
	$(TOOL) lint-chart
	$(PYTHON) ruff check $(RUFF)
	$(PYTHON) ruff format --check $(RUFF)
	$(PYTHON) mypy src tests
	$(PYTHON) mypy $(PYTHON_E2E)

# The report goes where the counts look for those of unit tests.
test-python: build ## Run the Python client's unit tests
	scripts/bootstrap.sh python
	$(PYTHON) pytest --quiet --junit-xml=target/surefire-reports/TEST-python.xml

test: ## The gate: every check and unit test, and end-to-end tests of each feature (CLUSTER=local, up, k3s or a kubeconfig)
	$(MAKE) --no-print-directory verify TAGS='!(slow | disruptive | own-cluster | old-stack-only)'
	$(TOOL) count-tests

test-all: ## The gate, the slow and disruptive tests, the old stack, and the upgrade from the release
	scripts/bootstrap.sh system
	$(MAKE) --no-print-directory verify TAGS='!(own-cluster | old-stack-only)'
	$(if $(filter local,$(CLUSTER)),$(MAKE) --no-print-directory verify-old-stack STACK=old UNIT=GvisorFilesTest,\
		echo 'Left out the old stack, the upgrade and the teardown, which need CLUSTER=local')
	$(TOOL) count-tests

test-vm: build ## Test on a node with real systemd and cgroup v2, in a virtual machine
	scripts/bootstrap.sh build cluster system vm
	$(E2E) -Dit.test='$(or $(TEST),RealNodeCheck)' -Dsandglass.slowdown=5

e2e: $(if $(filter up,$(CLUSTER)),,build) ## Run the end-to-end tests alone, or TEST=SmokeIT
	scripts/bootstrap.sh $(NEEDS) system python
	$(E2E) $(if $(TEST),-Dit.test='$(TEST)',-Dsandglass.tags='$(if $(filter old,$(STACK)),$(OLD_STACK_TAGS),!old-stack-only)')

bench: $(if $(filter up,$(CLUSTER)),,build) ## Run the benchmarks, or CASE=pause,freeze
	scripts/bootstrap.sh $(NEEDS) system python
	rm -rf $(dir $(FIGURES))
	$(E2E) --quiet -Dit.test='*Bench' -Dsandglass.cases='$(CASE)'
	cat $(FIGURES)
	! grep -q ' NO$$' $(FIGURES) || { echo 'A target was missed' >&2; exit 1; }

soak: $(if $(filter up,$(CLUSTER)),,build) ## Work among crashes for MINUTES=20 with SEED=1, and audit the outcome
	scripts/bootstrap.sh $(NEEDS)
	$(E2E) -Dit.test=SoakIT -Dsandglass.seed='$(SEED)' -Dsandglass.soakSeconds=$$((60 * $(MINUTES)))

# Classes from a build without checks would count as up to date, and old reports as results.
verify:
	scripts/bootstrap.sh $(NEEDS) lint
	$(MAKE) --no-print-directory lint
	rm -rf $(foreach output,*classes maven-status *-reports,operator/*/target/$(output) devtool/target/$(output) e2e/target/$(output))
	$(MAKE) --no-print-directory test-python
	runsc=$(if $(filter cluster,$(NEEDS)),$$($(TOOL) runsc current)) && \
		$(MVN) verify -Dsandglass.cluster='$(CLUSTER)' -Dsandglass.runsc="$$runsc" -Dsandglass.tags='$(TAGS)'

verify-old-stack:
	runsc=$$($(TOOL) runsc old) && $(E2E) -Dsandglass.runsc="$$runsc" -Dsurefire.reportNameSuffix=old-stack \
		-Dsandglass.tags='$(OLD_STACK_TAGS) | own-cluster'
	test -e operator/node/target/surefire-reports/TEST-*.$(UNIT)-old-stack.xml

cluster-needs:
	scripts/bootstrap.sh cluster build

$(BUILT): $(SOURCES)
	scripts/bootstrap.sh build
	echo Building
	mkdir -p $(@D) && touch $@.started
	$(MVN) --quiet -Dquick -Dmaven.test.skip package
	mv $@.started $@

include release.mk
