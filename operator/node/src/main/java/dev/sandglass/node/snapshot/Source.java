package dev.sandglass.node.snapshot;

import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.sandbox.RunningSandbox;
import io.fabric8.kubernetes.api.model.Pod;

/** A sandbox whose turn a capture holds. */
record Source(Pod pod, RunningSandbox sandbox, Engine engine) {}
