apiVersion: v2
name: sandglass
description: Gives each gVisor sandbox its own wall clock.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [gvisor, sandbox, clock, operator]
