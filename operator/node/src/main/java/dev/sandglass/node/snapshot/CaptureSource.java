package dev.sandglass.node.snapshot;

import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.sandbox.PlanExtras;
import dev.sandglass.node.sandbox.RunningSandbox;
import io.fabric8.kubernetes.api.model.Pod;

/** What is being captured. The sandbox is open, so nothing else pauses or resumes it meanwhile. */
record CaptureSource(Pod pod, RunningSandbox sandbox, Engine engine, PlanExtras extras) {}
