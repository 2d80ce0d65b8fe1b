# docs/development.md describes each target.
NODES ?= 1
CLUSTER ?= local
SEED ?= 1
MINUTES ?= 20

MVN := ./mvnw --batch-mode --no-transfer-progress
JAVA := $(if $(JAVA_HOME),$(JAVA_HOME)/bin/)java
TOOL_JAR := e2e/target/cluster.jar
TOOL := $(JAVA) -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -jar $(TOOL_JAR)
E2E = $(MVN) -Dquick --projects e2e --also-make verify -Dtest=none -Dsurefire.failIfNoSpecifiedTests=false \
	-Dsandglass.cluster='$(CLUSTER)'
FIGURES := e2e/target/bench/results.txt
BUILT := e2e/target/built
# Folders are listed too, because their time tells of a deleted file.
SOURCES := pom.xml $(wildcard */pom.xml operator/*/pom.xml) $(shell find operator/*/src/main e2e/src/main -type d -o -type f | sed 's/[ $$]/?/g')
SCRIPTS = .ci/run $(shell find . -name '*.sh' -not -path '*/target/*' -not -path './.*')
NEEDS := build $(if $(filter local up,$(CLUSTER)),cluster)

.PHONY: help demo up down load reload build image dist format lint test e2e bench soak cluster-needs
.NOTPARALLEL:
.SILENT:

help: ## List the targets
	sed -n 's/^\([a-z0-9]*\):.*## /\1\t/p' Makefile

demo: cluster-needs build ## Show a Sandbox's clock on a cluster that is removed afterwards
	$(TOOL) demo

up: cluster-needs build ## Start a cluster with the chart installed (NODES=2 for two nodes, BARE=1 for no chart)
	$(TOOL) up --nodes='$(NODES)' $(if $(BARE),--bare)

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

dist: build ## Package the chart, the command and the client in target/dist
	$(TOOL) dist

format: ## Format the Java sources
	scripts/bootstrap.sh build
	$(MVN) --quiet spotless:apply

lint: build ## Run shellcheck and helm lint
	scripts/bootstrap.sh lint
	shellcheck $(SCRIPTS)
	$(TOOL) lint-chart

# Classes from a build without checks would count as up to date, and old reports as results.
test: ## Run every check and test (CLUSTER=local, up, k3s or a kubeconfig)
	scripts/bootstrap.sh $(NEEDS) lint
	$(MAKE) --no-print-directory lint
	rm -rf $(foreach output,*classes maven-status *-reports,operator/*/target/$(output) e2e/target/$(output))
	runsc=$(if $(filter cluster,$(NEEDS)),$$($(TOOL) runsc)) && \
		$(MVN) verify -Dsandglass.cluster='$(CLUSTER)' -Dsandglass.runsc="$$runsc"
	$(TOOL) count-tests

e2e: $(if $(filter up,$(CLUSTER)),,build) ## Run the end-to-end tests alone, or TEST=SmokeIT
	scripts/bootstrap.sh $(NEEDS)
	$(E2E) $(if $(TEST),-Dit.test='$(TEST)')

bench: $(if $(filter up,$(CLUSTER)),,build) ## Run the benchmarks, or CASE=pause,freeze
	scripts/bootstrap.sh $(NEEDS)
	rm -rf $(dir $(FIGURES))
	$(E2E) --quiet -Dit.test='*Bench' -Dsandglass.cases='$(CASE)'
	cat $(FIGURES)
	! grep -q ' NO$$' $(FIGURES) || { echo 'A target was missed' >&2; exit 1; }

soak: $(if $(filter up,$(CLUSTER)),,build) ## Work among crashes for MINUTES=20 with SEED=1, and audit the outcome
	scripts/bootstrap.sh $(NEEDS)
	$(E2E) -Dit.test=SoakIT -Dsandglass.seed='$(SEED)' -Dsandglass.soakSeconds=$$((60 * $(MINUTES)))

cluster-needs:
	scripts/bootstrap.sh cluster build

$(BUILT): $(SOURCES)
	scripts/bootstrap.sh build
	echo Building
	mkdir -p $(@D) && touch $@.started
	$(MVN) --quiet -Dquick -Dmaven.test.skip package
	mv $@.started $@
