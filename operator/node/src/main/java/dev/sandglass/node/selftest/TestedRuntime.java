package dev.sandglass.node.selftest;

import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.engine.Platform;

/** An engine that has passed the self-test on this node, with the platform on which it did. */
public record TestedRuntime(Engine engine, Platform platform) {}
