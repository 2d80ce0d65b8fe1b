# docs/releasing.md describes each target. TAG and REGISTRY reach the recipes through the environment, so they stay text.
RELEASE_IMAGE := target/sandglass-image.tar
PUBLICATION = --tag="$$TAG" --registry="$$REGISTRY"

.PHONY: release-check release-image release-smoke release-files pin-newest-gvisor

release-check: build ## Check TAG=v1.2.3 against the versions, and REGISTRY=ghcr.io/owner
	$(TOOL) release-check $(PUBLICATION)

# With chroot isolation, buildah needs no runtime and no network set-up, so it works in a container too.
release-image: ## Build the Dockerfile with buildah, into target/sandglass-image.tar
	scripts/bootstrap.sh image
	mkdir -p $(dir $(RELEASE_IMAGE)) && rm -f $(RELEASE_IMAGE)
	buildah build --isolation=chroot --layers --tag=localhost/sandglass $(BUILD_FLAGS) \
		$${SOURCE_URL:+"--label=org.opencontainers.image.source=$$SOURCE_URL"} \
		$${REVISION:+"--label=org.opencontainers.image.revision=$$REVISION"} .
	buildah push --quiet localhost/sandglass oci-archive:$(RELEASE_IMAGE)

release-smoke: ## Run the smoke test on that image
	$(MAKE) --no-print-directory e2e CLUSTER=local TEST=SmokeIT SANDGLASS_ARCHIVE=$(RELEASE_IMAGE)

release-files: build ## Write that image, the chart, the command, the wheel, bills of materials and checksums to target/release
	scripts/bootstrap.sh python
	command -v syft >/dev/null || { echo 'sandglass: the bills of materials need syft on the PATH; conda-forge has it' >&2; exit 1; }
	$(TOOL) release-files $(PUBLICATION) $(RELEASE_IMAGE)

pin-newest-gvisor: ## Move gVisor's pin to the head of its branch "go"
	sed -i -E 's/^(gvisor\s+\S+)\s.*/\1 go/' pins.txt
	$(MAKE) --no-print-directory pin
	grep '^gvisor' pins.txt
