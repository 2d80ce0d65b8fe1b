package dev.sandglass.node.snapshot;

import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.sandbox.RunningSandbox;
import dev.sandglass.node.sandbox.SandboxFeature;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.Set;

/** What is being captured. The sandbox is open, so nothing else pauses or resumes it meanwhile. */
record CaptureSource(Pod pod, RunningSandbox sandbox, Engine engine, Set<SandboxFeature> features) {}
